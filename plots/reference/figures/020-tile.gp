# A plot of a tilebench report.
# In this folder: gnuplot -e "format = 'png'" 020-tile.gp

name = '020-tile'; kind = 'lines'; estimated = 0
heading = 'Throughput against tile'
subheading = 'nan_to_num f32 4194304 · 2 cores'
x_label = 'Tile (bytes of the widest operand)'
y_label = 'Host throughput (GB/s)'
series = 8; array style[series]; array dash[series]
style[1] = 0; dash[1] = 0
style[2] = 1; dash[2] = 0
style[3] = 2; dash[3] = 0
style[4] = 3; dash[4] = 0
style[5] = 4; dash[5] = 0
style[6] = 5; dash[6] = 0
style[7] = 6; dash[7] = 0
style[8] = -1; dash[8] = 0
x_min = 4096.00000; x_max = 131072.000
value_min = 16.523; value_max = 84.571
keys = 8; array key_at[9]; array key_text[9]
key_at[1] = 0.00000000; key_text[1] = 'even'
key_at[2] = 1.00000000; key_text[2] = 'ceil'
key_at[3] = 2.00000000; key_text[3] = 'balanced'
key_at[4] = 3.00000000; key_text[4] = 'coarse'
key_at[5] = 4.00000000; key_text[5] = 'cyclic'
key_at[6] = 5.00000000; key_text[6] = 'dynamic'
key_at[7] = 6.00000000; key_text[7] = 'auto'
key_at[8] = -1.00000000; key_text[8] = 'limit'
key_letters = 8
ticks = 8; array tick_at[9]; array tick_text[9]
tick_at[1] = 4096.00000; tick_text[1] = '4 KiB'
tick_at[2] = 8192.00000; tick_text[2] = '8 KiB'
tick_at[3] = 16384.0000; tick_text[3] = '16 KiB'
tick_at[4] = 32768.0000; tick_text[4] = '32 KiB'
tick_at[5] = 65536.0000; tick_text[5] = '64 KiB'
tick_at[6] = 131072.000; tick_text[6] = '128 KiB'
tick_at[7] = 262144.000; tick_text[7] = '256 KiB'
tick_at[8] = 524288.000; tick_text[8] = '512 KiB'
tick_letters = 7
rows = 0; array row_at[1]; array row_text[1]
row_letters = 0
gaps = 0; array gap_at[1]; array gap_text[1]
gap_letters = 0
guides = 2; array guide_at[3]; array guide_text[3]
guide_at[1] = 8192.00000; guide_text[1] = 'buffers fill L1'
guide_at[2] = 131072.000; guide_text[2] = 'buffers fill L2'
guide_letters = 15
shades = 0; array shade_at[1]; array shade_text[1]
shade_letters = 0
runs = 0; array run_at[1]; array run_text[1]
run_letters = 0

# Colours, markers and fonts. A script is the variables that bench/report/plot.c writes, this file,
# frame.gp, and the file of its kind.
reset
set encoding utf8
if (!exists('format')) { format = 'svg' }
data = name . '.dat'

# A policy's style is its place in the registry; the limit's is -1. The first colours are Okabe and
# Ito's, the others Paul Tol's: both sets stay distinct with colour blindness.
array colours[11] = [0xE69F00, 0x56B4E9, 0x009E73, 0xCC79A7, 0x332288, 0xD55E00, 0x0072B2, \
                     0x882255, 0x999933, 0x44AA99, 0xAA4499]
array markers[10] = [5, 9, 13, 11, 6, 2, 7, 4, 8, 12]
ink = 0x1B2430; soft = 0x566070; faint = 0xE3E7EC
colour(s) = s < 0 ? ink : colours[int(s) % 11 + 1]
marker(s) = s < 0 ? -1 : markers[int(s) % 10 + 1]
dashes(run) = int(run) % 5 + 1

# Sizes are in pixels of the SVG file. PNG has twice as many, and PDF 96 to the inch.
width = 540
letter = 7.0
font(size) = sprintf(',%.1f', size * (format eq 'svg' ? 1 : 0.75))
bold(size) = 'sans-serif Bold' . font(size)
terminal(height) = \
    format eq 'png' ? sprintf('pngcairo size %d,%d fontscale 2 linewidth 2 pointscale 3', 2 * width, 2 * height) : \
    format eq 'pdf' ? sprintf('pdfcairo size %f,%f fontscale 0.75 linewidth 0.75 pointscale 0.9', width / 96.0, height / 96.0) : \
                      sprintf('svg size %d,%d dynamic', width, height)

figure(value) = sprintf(value < 1 ? '%.2g' : value < 10 ? '%.2f' : value < 100 ? '%.1f' : '%.0f', value)
max(a, b) = a > b ? a : b
min(a, b) = a < b ? a : b

# Opens the file, and lays out the headings, the axes and the legend. The legend is a grid below
# the axes, so it never covers data.
key_columns = max(1, int((width - 30) / (key_letters * letter + 40)))
left = value_max < 900 ? 68 : 84; right = 24; head = 70.0; body = 240
names = row_letters * letter * 1.05 + 24
if (kind eq 'bars') { left = names; right = 52; body = rows * max(26, min(40, 240 / rows)); keys = 0 }
if (kind eq 'dots') { left = names; body = rows * max(28, min(10 * keys + 10, 480 / rows)) }
if (kind eq 'heat_map') { left = 68; right = 72; body = max(120, min(300, 80 * rows)); keys = 0 }
key_rows = (keys + key_columns - 1) / key_columns
height = head + body + 56 + 19 * (key_rows + runs)
across(pixels) = 1.0 * pixels / width
down(pixels) = 1 - pixels / height

eval 'set terminal ' . terminal(height) . " noenhanced background 'white' font 'sans-serif" . font(13) . "'"
set output name . '.' . format
set margins at screen across(left), at screen across(width - right), \
            at screen down(head + body), at screen down(head)
set label heading at screen across(14), down(20) font bold(15) textcolor rgb estimated ? 0x5B3A96 : ink
set label subheading at screen across(14), down(39) font font(12.5) textcolor rgb soft
set label x_label at graph 0.5, screen down(head + body + 39) center textcolor rgb soft
set label y_label at screen across(18), graph 0.5 center rotate by 90 textcolor rgb soft

unset key
legend_y(row) = down(head + body + 62 + 19 * row)
do for [i = 1:keys] {
    x = 22 + (i - 1) % key_columns * (width - 30) / key_columns
    y = legend_y((i - 1) / key_columns)
    set label key_text[i] at screen across(x + 14), y textcolor rgb ink
    if (key_at[i] < 0) {
        set arrow from screen across(x - 9), y to screen across(x + 9), y nohead linecolor rgb ink linewidth 2.4
    } else {
        set label '' at screen across(x), y point pointtype marker(key_at[i]) pointsize 0.9 \
            linewidth 1.6 linecolor rgb colour(key_at[i])
    }
}
do for [i = 1:runs] {
    y = legend_y(key_rows + i - 1)
    set label run_text[i] at screen across(kind eq 'lines' ? 60 : 14), y textcolor rgb ink
    if (kind eq 'lines') {
        # In SVG, gnuplot changes the dashes only if the width changes too.
        set arrow from screen across(13), y to screen across(53), y nohead \
            linecolor rgb soft linewidth 1.6 + 0.01 * i dashtype dashes(run_at[i])
    }
}

set border 3 linecolor rgb soft
set tics nomirror out scale 0.4 textcolor rgb soft
set xtics offset 0, (format eq 'svg' ? 0.35 : 0.1)
set style line 100 linecolor rgb faint linewidth 1
if (estimated) {
    set object rectangle from graph 0, 0 to graph 1, 1 behind fillcolor rgb 0xF7F4FC fillstyle solid noborder
}

# Bars and dots lie in named rows, along an axis from 0.
if (kind eq 'bars' || kind eq 'dots') {
    top = value_max
    do for [i = 1:guides] { top = max(top, guide_at[i]) }
    set xrange [0:top * 1.03]
    set yrange [rows - 0.5:-0.5]
    decade = 10.0 ** floor(log10(top / 1.3))
    set xtics decade * (top > 6 * decade ? 2 : top > 3 * decade ? 1 : 0.5)
    set grid xtics linestyle 100
    unset ytics
    set errorbars 0.7
    set for [i = 1:rows] label row_text[i] at screen across(left - 8), first row_at[i] right textcolor rgb ink
    do for [i = 1:gaps] { set label gap_text[i] at graph 0.015, first gap_at[i] font font(12) textcolor rgb soft }
}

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
