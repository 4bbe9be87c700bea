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
