# A plot of a tilebench report.
# In this folder: gnuplot -e "format = 'png'" 006-heat-map.gp

name = '006-heat-map'; kind = 'heat_map'; estimated = 0
heading = 'Tile by cores'
subheading = 'add f32 1048576 · ceil'
x_label = 'Tile (bytes of the widest operand)'
y_label = 'Model cores'
series = 1; array style[series]; array dash[series]
style[1] = 1; dash[1] = 0
x_min = 0.00000000; x_max = 5.00000000
value_min = 12.958; value_max = 57.472
keys = 1; array key_at[2]; array key_text[2]
key_at[1] = 1.00000000; key_text[1] = 'ceil'
key_letters = 4
ticks = 6; array tick_at[7]; array tick_text[7]
tick_at[1] = 0.00000000; tick_text[1] = '256 B'
tick_at[2] = 1.00000000; tick_text[2] = '1 KiB'
tick_at[3] = 2.00000000; tick_text[3] = '4 KiB'
tick_at[4] = 3.00000000; tick_text[4] = '16 KiB'
tick_at[5] = 4.00000000; tick_text[5] = '64 KiB'
tick_at[6] = 5.00000000; tick_text[6] = 'auto'
tick_letters = 6
rows = 3; array row_at[4]; array row_text[4]
row_at[1] = 0.00000000; row_text[1] = '1'
row_at[2] = 1.00000000; row_text[2] = '2'
row_at[3] = 2.00000000; row_text[3] = '8'
row_letters = 1
gaps = 0; array gap_at[1]; array gap_text[1]
gap_letters = 0
guides = 0; array guide_at[1]; array guide_text[1]
guide_letters = 0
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

# Throughput in a grid. A cell without a value is NaN in the data, and grey with a cross here.
cell = 1.0 * (width - left - right) / ticks
set xrange [-0.5:ticks - 0.5]
set yrange [-0.5:rows - 0.5]
# The scale spans at least a third of the best value, so that noise does not look like a pattern.
pale = min(value_min, value_max * 2 / 3)
set cbrange [pale:value_max]
set label 'GB/s' at screen across(width - right + 10), down(head - 14) textcolor rgb soft
set colorbox user origin screen across(width - right + 10), down(head + body) \
    size screen across(12), body / height noborder
set palette defined (0 '#F3F8FC', 1 '#B3D3EA', 2 '#5A9FCF', 3 '#1F63A0', 4 '#0B3060') maxcolors 32
unset border
set tics scale 0
set xtics ()
set ytics ()
set for [i = ticks:1:-ceil(46 / cell)] xtics add (tick_text[i] tick_at[i])
set for [i = 1:rows:ceil(16.0 * rows / body)] ytics add (row_text[i] row_at[i])

roomy = cell >= 30 && body / rows >= 15
text(value) = !roomy ? '' : value == value ? figure(value) : '×'
gbps(unused) = valid(2) ? column(2) : NaN
set style fill solid noborder
plot data using 1:3:(0.485):(0.485) with boxxyerror linecolor rgb 0xE4E4E4, \
     data using 1:(valid(2) ? $3 : NaN):(0.485):(0.485):2 with boxxyerror linecolor palette, \
     data using 1:3:(text(gbps(0))):(gbps(0) > pale + 0.58 * (value_max - pale) ? 0xFFFFFF : ink) with labels \
         font font(12) textcolor rgb variable
unset output
