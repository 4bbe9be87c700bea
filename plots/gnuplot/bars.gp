# One value in each row, as a bar with its policy's marker, an error bar and its figure.
do for [i = 1:guides] {
    set arrow from guide_at[i], graph 0 to guide_at[i], graph 1 nohead linecolor rgb ink linewidth 2
    set label guide_text[i] . ' ' . figure(guide_at[i]) at guide_at[i], screen down(head - 10) center \
        font font(11.5) textcolor rgb ink
}
set style fill transparent solid 0.3 noborder
plot for [i = 1:series] data index i - 1 using 2:1:(0):2:($1 - 0.33):($1 + 0.33) with boxxyerror \
         linecolor rgb colour(style[i]), \
     for [i = 1:series] data index i - 1 using 2:1:3:4 with xerrorbars \
         linecolor rgb colour(style[i]) linewidth 1.6 pointtype marker(style[i]) pointsize 0.9, \
     data using (top * 1.025):1:(figure($2)) with labels left offset 0.8, 0 textcolor rgb ink
unset output
