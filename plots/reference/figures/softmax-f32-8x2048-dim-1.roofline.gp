# A plot of a tilebench report.
# In this folder: gnuplot -e "format = 'png'" softmax-f32-8x2048-dim-1.roofline.gp

name = 'softmax-f32-8x2048-dim-1.roofline'; estimated = 0; relative = 0; logarithmic = 1
heading = 'Roofline'
subheading = 'softmax f32 8x2048 dim=-1'
x_label = 'elements for each byte'
y_label = 'G elements/s'
unit = ''
x_min = 0.0128712770; x_max = 0.250000000
value_min = 1.2073; value_max = 4.8293
keys = 2; array key_at[3]; array key_text[3]
key_at[1] = -2.00000000; key_text[1] = 'the winner'
key_at[2] = -1.00000000; key_text[2] = 'the roof'
key_letters = 10
ticks = 5; array tick_at[6]; array tick_text[6]
tick_at[1] = 0.0156250000; tick_text[1] = '1/64'
tick_at[2] = 0.0312500000; tick_text[2] = '1/32'
tick_at[3] = 0.0625000000; tick_text[3] = '1/16'
tick_at[4] = 0.125000000; tick_text[4] = '1/8'
tick_at[5] = 0.250000000; tick_text[5] = '1/4'
tick_letters = 4
rows = 0; array row_at[1]; array row_text[1]
row_letters = 0
notes = 0; array note_at[1]; array note_text[1]
note_letters = 0
guides = 0; array guide_at[1]; array guide_text[1]
guide_letters = 0
kind = 'lines'

# Colours, markers and fonts. A script is the variables that bench/report/plot.c writes, this file,
# frame.gp, and the file of its kind.
reset
set encoding utf8
set pointintervalbox 0 # or gnuplot 6 hides short error bars behind a white disc
if (!exists('format')) { format = 'svg' }
data = name . '.dat'

# Styles from -4 are: bad, good, plain and the limit, and then the policies in the registry's order.
# The policies' colours follow Okabe and Ito's and Paul Tol's, darkened to suit a dark page too.
ink = 0x1B2430; soft = 0x566070; faint = 0xE3E7EC
array colours[15] = [0xC62F24, 0x13804B, 0x0072B2, ink, 0xC08400, 0x7A7F87, 0x009E73, 0xB85C93, \
                     0x5B4BB7, 0xD55E00, 0x0072B2, 0x882255, 0x999933, 0x44AA99, 0xAA4499]
array markers[10] = [5, 9, 13, 11, 6, 4, 7, 8, 12, 10]
colour(s) = colours[s < 0 ? int(s) + 5 : int(s) % 11 + 5]
marker(s) = s == -1 ? -1 : s < 0 ? 7 : markers[int(s) % 10 + 1]

# Sizes are in pixels of the SVG file, which fits a phone. PNG has three times as many, and PDF 96
# to the inch.
width = 360
letter = 6.8
font(size) = sprintf(',%.1f', size * (format eq 'svg' ? 1 : 0.75))
bold(size) = 'sans-serif Bold' . font(size)
terminal(height) = \
    format eq 'png' ? sprintf('pngcairo size %d,%d fontscale 3 linewidth 3 pointscale 4.5', 3 * width, 3 * height) : \
    format eq 'pdf' ? sprintf('pdfcairo size %f,%f fontscale 0.75 linewidth 0.75 pointscale 0.9', width / 96.0, height / 96.0) : \
                      sprintf('svg size %d,%d dynamic', width, height)

max(a, b) = a > b ? a : b
min(a, b) = a < b ? a : b

# Opens the file, and lays out the headings and the axes.
left = 14; right = 14; head = estimated ? 74.0 : 57.0; foot = 50
if (kind eq 'ranking') { right = 26 + note_letters * letter * 1.15; body = 38 * keys + 4 }
if (kind eq 'map') { left = min(max(130, width - right - 36 * ticks), row_letters * letter * 1.05 + 20); head = head + 18; body = 25 * rows; foot = 30 }
if (kind eq 'lines') {
    key_columns = max(1, int((width - 20) / (key_letters * letter + 30)))
    left = 52; head = head + 20; body = 190; foot = 54 + 19 * ((keys + key_columns - 1) / key_columns)
}
height = head + body + foot
across(pixels) = 1.0 * pixels / width
down(pixels) = 1 - 1.0 * pixels / height

eval 'set terminal ' . terminal(height) . " noenhanced background 'white' font 'sans-serif" . font(13) . "'"
set output name . '.' . format
set margins at screen across(left), at screen across(width - right), \
            at screen down(head + body), at screen down(head)
set label heading at screen across(13), down(21) font bold(15) textcolor rgb ink
set label subheading at screen across(13), down(40) textcolor rgb soft
if (estimated) { set label 'estimated, not measured' at screen across(13), down(57) font bold(13) textcolor rgb 0x6B3FB0 }
set label x_label at screen 0.5, down(head + body + (kind eq 'map' ? 15 : 36)) center textcolor rgb soft
unset key
set border 1 linecolor rgb soft
set tics nomirror out scale 0 textcolor rgb soft
set xtics offset 0, (format eq 'svg' ? 0.35 : 0.1)
set style line 100 linecolor rgb faint linewidth 1

# Ratios fill the axis, but it spans at least a tenth, so that noise does not look like a gap.
low = relative ? min(value_min, 0.92) : 0
high = relative ? max(value_max, 1.02) : value_max
low = max(0, low - (high - low) * 0.05); high = high + (high - low) * 0.04
decade = 10.0 ** floor(log10((high - low) / 2.4))
step = decade * (high - low > 12 * decade ? 5 : high - low > 5.5 * decade ? 2 : 1)
inside(value) = max(low, min(high, value))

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
