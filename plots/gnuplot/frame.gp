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
