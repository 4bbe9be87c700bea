# Every policy in each row, as markers with error bars, one below the other.
do for [row = 1:rows - 1:2] {
    set object rectangle from graph 0, first row - 0.5 to graph 1, first row + 0.5 \
        behind fillcolor rgb 0xF5F7FA fillstyle solid noborder
}
place(i, row) = row + 0.8 * ((i - 0.5) / series - 0.5)
plot for [i = 1:series] data index i - 1 using 2:(place(i, $1)):3:4 with xerrorbars \
    linecolor rgb colour(style[i]) linewidth 1.3 pointtype marker(style[i]) pointsize 0.8
unset output
