package main

import (
	"fmt"
	"html"
	"strings"
)

// drawChart draws a panel of bars for each of a workload's first three columns.
func drawChart(w workload, medians [][]float64) []byte {
	const panels, labelWidth, panelWidth, longestBar, top, pitch = 3, 130, 230, 170, 66, 28
	svg := fmt.Appendf(nil, `<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" font-family="sans-serif" font-size="13">`+"\n",
		labelWidth+panels*panelWidth, top+pitch*len(w.rows)+8)
	svg = fmt.Appendln(svg, `<rect width="100%" height="100%" fill="#fff"/>`)
	text := func(x, y int, style, words string) {
		svg = fmt.Appendf(svg, `<text x="%d" y="%d" %s>%s</text>`+"\n", x, y, style, html.EscapeString(words))
	}
	text(12, 24, `font-size="15" font-weight="bold"`, w.title+": less is better")
	for i, r := range w.rows {
		text(labelWidth-8, top+i*pitch+15, `text-anchor="end"`, r.label)
	}
	for column := range panels {
		left, most := column*panelWidth+labelWidth, 0.0
		for _, values := range medians {
			most = max(most, values[column])
		}
		text(left, top-12, `fill="#555"`, w.columns[column])
		for i, r := range w.rows {
			y, length, colour := top+i*pitch, int(max(0, medians[i][column])/most*longestBar), "#aab2bd"
			if strings.HasPrefix(r.label, "tilewire") {
				colour = "#1f7a5c"
			}
			svg = fmt.Appendf(svg, `<rect x="%d" y="%d" width="%d" height="20" fill="%s"/>`+"\n", left, y, length, colour)
			text(left+length+6, y+15, "", figure(medians[i][column]))
		}
	}
	return fmt.Appendln(svg, "</svg>")
}
