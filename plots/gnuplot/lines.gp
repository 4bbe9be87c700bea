# A line for each series along a logarithmic axis, with a legend below.
set label y_label at screen across(13), down(head - 16) textcolor rgb soft
do for [i = 1:keys] {
    x = 21 + (i - 1) % key_columns * (width - 20) / key_columns
    y = down(head + body + 58 + 19 * ((i - 1) / key_columns))
    set label key_text[i] at screen across(x + 13), y textcolor rgb ink
    set arrow from screen across(x - 8), y to screen across(x + 8), y nohead linecolor rgb colour(key_at[i]) linewidth 1.6
    set label '' at screen across(x), y point pointtype marker(key_at[i]) pointsize 0.8 linecolor rgb colour(key_at[i])
}

# The axis stretches to show a guide that lies near the data.
x_low = x_min; x_high = x_max
do for [i = 1:guides] {
    if (guide_at[i] >= x_min / 3 && guide_at[i] <= x_max * 3) { x_low = min(x_low, guide_at[i]); x_high = max(x_high, guide_at[i]) }
}
pad = max(x_high / x_low, 2) ** 0.06
x_low = x_low / pad; x_high = x_high * pad
pixel(x) = left + (width - left - right) * log(x / x_low) / log(x_high / x_low)
set logscale x 2
set xrange [x_low:x_high]
if (logarithmic) {
    low = value_min / 1.3; high = value_max * 1.3; step = high / low > 200 ? 4 : 2
    set logscale y 2
    unset mytics
}
set yrange [low:high]
set ytics step format '%g' . unit offset 0.5, 0
if (logarithmic) { set ytics 2.0 ** floor(log(low) / log(2)), step }
set grid ytics linestyle 100

set xtics scale 0.5 ()
unset mxtics
free = 0
do for [i = 1:ticks] {
    half = strlen(tick_text[i]) * letter / 2 + 3
    if (pixel(tick_at[i]) - half >= free && pixel(tick_at[i]) + half < width + 3) {
        set xtics add (tick_text[i] tick_at[i])
        free = pixel(tick_at[i]) + half
    }
}
do for [i = 1:guides] {
    if (guide_at[i] >= x_low && guide_at[i] <= x_high) {
        set arrow from guide_at[i], graph 0 to guide_at[i], graph 1 nohead back linecolor rgb soft dashtype 3
        set label guide_text[i] at first guide_at[i], screen down(head + body - 9) right offset -0.3, 0 \
            font font(12) textcolor rgb soft
    }
}

# Series with error bars stand a little apart, so that none hides another.
apart(x, i) = relative ? x * (x_high / x_low) ** ((i - (keys + 1) / 2.0) * min(0.012, 0.06 / keys)) : x
plot for [i = 1:keys] data index i - 1 using (apart($1, i)):(inside($3)):(0):(inside($4) - inside($3)) \
         with vectors nohead linecolor rgb colour(key_at[i]), \
     for [i = keys:1:-1] data index i - 1 using (apart($1, i)):2 with linespoints linecolor rgb colour(key_at[i]) \
         linewidth i == 1 ? 2.2 : 1.3 pointtype marker(key_at[i]) pointsize 0.7
unset output
