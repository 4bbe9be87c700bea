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
