# Colours, markers and fonts. A script is the variables that bench/report/plot.c writes, this file,
# frame.gp, and the file of its kind.
reset
set encoding utf8
set pointintervalbox 0 # or gnuplot 6 hides short error bars behind a white disc
if (!exists('format')) { format = 'svg' }
data = name . '.dat'

# A policy's style is its place in the registry; the limit's is -1. The first colours are Okabe and
# Ito's, the others Paul Tol's: both sets stay distinct with colour blindness.
array colours[11] = [0xE69F00, 0x56B4E9, 0x009E73, 0xCC79A7, 0x332288, 0xD55E00, 0x0072B2, \
                     0x882255, 0x999933, 0x44AA99, 0xAA4499]
array markers[10] = [5, 9, 13, 11, 6, 2, 7, 4, 8, 12]
ink = 0x1B2430; soft = 0x566070; faint = 0xE3E7EC
colour(s) = s < 0 ? ink : colours[int(s) % 11 + 1]
marker(s) = s < 0 ? -1 : markers[int(s) % 10 + 1]
dashes(run) = int(run) % 5 + 1

# Sizes are in pixels of the SVG file. PNG has twice as many, and PDF 96 to the inch.
width = 540
letter = 7.0
font(size) = sprintf(',%.1f', size * (format eq 'svg' ? 1 : 0.75))
bold(size) = 'sans-serif Bold' . font(size)
terminal(height) = \
    format eq 'png' ? sprintf('pngcairo size %d,%d fontscale 2 linewidth 2 pointscale 3', 2 * width, 2 * height) : \
    format eq 'pdf' ? sprintf('pdfcairo size %f,%f fontscale 0.75 linewidth 0.75 pointscale 0.9', width / 96.0, height / 96.0) : \
                      sprintf('svg size %d,%d dynamic', width, height)

figure(value) = sprintf(value < 1 ? '%.2g' : value < 10 ? '%.2f' : value < 100 ? '%.1f' : '%.0f', value)
max(a, b) = a > b ? a : b
min(a, b) = a < b ? a : b
