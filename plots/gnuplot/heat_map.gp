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
