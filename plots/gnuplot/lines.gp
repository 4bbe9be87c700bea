# Throughput along a logarithmic axis: a line for each policy and run, and one for the limit.

# The axis stretches to show a guide that lies near the data.
low = x_min; high = x_max
do for [i = 1:guides] {
    if (guide_at[i] >= x_min / 4 && guide_at[i] <= x_max * (estimated ? 1024 : 4)) {
        low = min(low, guide_at[i]); high = max(high, guide_at[i])
    }
}
pad = max(high / low, 2) ** 0.04
low = low / pad; high = high * pad
pixel(x) = left + (width - left - right) * log(x / low) / log(high / low)
set logscale x 2
set xrange [low:high]
set yrange [0:value_max * 1.06]
set grid ytics linestyle 100

set xtics ()
unset mxtics
free = 0
do for [i = 1:ticks] {
    half = strlen(tick_text[i]) * letter / 2 + 4
    if (pixel(tick_at[i]) - half >= free) {
        set xtics add (tick_text[i] tick_at[i])
        free = pixel(tick_at[i]) + half
    }
}
do for [i = 1:guides] {
    if (guide_at[i] >= low && guide_at[i] <= high) {
        set arrow from guide_at[i], graph 0 to guide_at[i], graph 1 nohead back linecolor rgb soft dashtype 3
        shift = min(0, width - 6 - pixel(guide_at[i]) - strlen(guide_text[i]) * 3.2)
        set label guide_text[i] at screen across(pixel(guide_at[i]) + shift), graph 1.04 center \
            font font(11.5) textcolor rgb soft
    }
}
do for [i = 1:shades] {
    set object rectangle from max(low, shade_at[i]), graph 0 to graph 1, 1 behind \
        fillcolor rgb 0xEFF1F5 fillstyle solid noborder
    set label shade_text[i] at graph 1, 1.04 right font font(11.5) textcolor rgb soft
}

plot for [i = 1:series] data index i - 1 using 1:3:(0):($4 - $3) with vectors nohead linecolor rgb colour(style[i]), \
     for [i = 1:series] data index i - 1 using 1:2 with linespoints linecolor rgb colour(style[i]) \
         linewidth style[i] < 0 ? 2.4 : 1.6 dashtype dashes(dash[i]) pointtype marker(style[i]) pointsize 0.8
unset output
