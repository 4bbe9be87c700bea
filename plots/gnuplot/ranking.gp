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
