# A plot of a tilebench report.
# In this folder: gnuplot -e "format = 'png'" estimated-add-on-ascend910b2.tile.gp

name = 'estimated-add-on-ascend910b2.tile'; estimated = 1; relative = 0; logarithmic = 0
heading = 'The best tile for each shape'
subheading = 'add on ascend910b2'
x_label = 'percent of the speed of the row''s winner'
y_label = 'GB/s'
unit = ''
x_min = 0.00000000; x_max = 2.00000000
value_min = 0.0000; value_max = 1.0000
keys = 1; array key_at[2]; array key_text[2]
key_at[1] = -2.00000000; key_text[1] = 'tile'
key_letters = 4
ticks = 3; array tick_at[4]; array tick_text[4]
tick_at[1] = 0.00000000; tick_text[1] = '1K'
tick_at[2] = 1.00000000; tick_text[2] = '8K'
tick_at[3] = 2.00000000; tick_text[3] = 'auto'
tick_letters = 4
rows = 3; array row_at[4]; array row_text[4]
row_at[1] = 0.00000000; row_text[1] = 'f16 8x2048'
row_at[2] = 1.00000000; row_text[2] = 'f16 1000003'
row_at[3] = 2.00000000; row_text[3] = 'f16 8192x8192'
row_letters = 13
notes = 0; array note_at[1]; array note_text[1]
note_letters = 0
guides = 0; array guide_at[1]; array guide_text[1]
guide_letters = 0
kind = 'map'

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

# Shares of the winner's speed in a grid, in percent. A cell without a value is NaN in the data.
cell = 1.0 * (width - left - right) / ticks
set xrange [-0.5:ticks - 0.5]
set yrange [rows - 0.5:-0.5]
set cbrange [0.5:1] # cells within 5% of the winner are dark
set palette defined (0 '#F5F8FB', 5 '#DCEAF5', 8.9 '#9CC5E5', 8.9 '#2A6FAB', 10 '#14548C')
unset colorbox
unset border
unset tics
room = int(cell / 6.4)
# A long name keeps its start, or its end if another starts alike.
start(s) = strlen(s) > room ? s[1:max(1, min(room - 1, 4))] . '.' : s
end(s) = strlen(s) > room ? '…' . s[strlen(s) - max(room - 2, 0):] : s
alike(s) = sum [j = 1:ticks] (start(tick_text[j]) eq start(s))
do for [i = 1:ticks] {
    set label (alike(tick_text[i]) > 1 ? end(tick_text[i]) : start(tick_text[i])) \
        at first i - 1, screen down(head - 10) center font font(12) textcolor rgb ink
}
set for [i = 1:rows] label row_text[i] at screen across(left - 6), first i - 1 right font font(12) textcolor rgb ink

share(unused) = valid(2) ? column(2) : NaN
text(value) = value == value ? sprintf('%.0f', 100 * value) : '–'
set style fill solid noborder
plot data using 1:(valid(2) ? $3 : NaN):(0.5 - 1 / cell):(0.46):2 with boxxyerror linecolor palette, \
     data using 1:3:(text(share(0))):(share(0) >= 0.945 ? 0xFFFFFF : ink) with labels \
         font font(12) textcolor rgb variable
unset output
