# A plot of a tilebench report.
# In this folder: gnuplot -e "format = 'png'" matmul-f32-64x64.policies.gp

name = 'matmul-f32-64x64.policies'; estimated = 0; relative = 1; logarithmic = 0
heading = 'Each policy against the winner'
subheading = 'matmul f32 64x64'
x_label = 'speed over the winner''s'
y_label = 'speed over the winner''s'
unit = '×'
x_min = 0.00000000; x_max = 2.00000000
value_min = 0.74878; value_max = 1.0000
keys = 3; array key_at[4]; array key_text[4]
key_at[1] = 6.00000000; key_text[1] = 'auto, rows, square'
key_at[2] = 10.0000000; key_text[2] = 'stream-k'
key_at[3] = 9.00000000; key_text[3] = 'split-k'
key_letters = 18
ticks = 0; array tick_at[1]; array tick_text[1]
tick_letters = 0
rows = 0; array row_at[1]; array row_text[1]
row_letters = 0
notes = 3; array note_at[4]; array note_text[4]
note_at[1] = 0.00000000; note_text[1] = '1.00×'
note_at[2] = 1.00000000; note_text[2] = '0.81×'
note_at[3] = 2.00000000; note_text[3] = '0.77×'
note_letters = 5
guides = 0; array guide_at[1]; array guide_text[1]
guide_letters = 0
kind = 'ranking'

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

# In each row a name, and below it a ratio with its interval and a note.
set xrange [low:high]
set yrange [keys - 0.7:-0.8]
set xtics step format '%g' . unit
unset ytics
do for [i = 1:keys] {
    set arrow from low, i - 1 to high, i - 1 nohead back linestyle 100
    if (relative) { set arrow from 1, i - 1.22 to 1, i - 0.78 nohead back linecolor rgb soft }
    set label key_text[i] at graph 0, first i - 1.46 textcolor rgb ink
    set label note_text[i] at screen across(width - 14), first i - 1 right font bold(13) textcolor rgb ink
}
set style fill transparent solid 0.35 noborder
plot for [i = 1:keys] data index i - 1 using 2:1:(inside($3)):(inside($4)):($1 - 0.11):($1 + 0.11) \
         with boxxyerror linecolor rgb colour(key_at[i]), \
     for [i = 1:keys] data index i - 1 using 2:1 with points linecolor rgb colour(key_at[i]) \
         pointtype 7 pointsize 1.1
unset output
