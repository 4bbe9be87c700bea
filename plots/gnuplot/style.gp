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
