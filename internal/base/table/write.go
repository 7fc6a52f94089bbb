package table

import (
	"encoding/csv"
	"io"

	"github.com/weft/weft/internal/base/array"
)

// Write writes a header, whose text has been through Text, and then so many rows. Each array is divided evenly among them.
func Write(w io.Writer, header []string, rows int, arrays []*array.Array) error {
	out := csv.NewWriter(w)
	write := func(cells []string) error {
		if len(cells) != 1 || cells[0] != "" {
			return out.Write(cells)
		}
		out.Flush() // It would write a blank line, which readers skip.
		_, err := io.WriteString(w, "\"\"\n")
		return err
	}
	if err := write(header); err != nil {
		return err
	}
	var cells []string
	for row := range rows {
		cells = cells[:0]
		for _, a := range arrays {
			width := a.Len() / rows
			for i := range width {
				cells = append(cells, Cell(a, row*width+i))
			}
		}
		if err := write(cells); err != nil {
			return err
		}
	}
	out.Flush()
	return out.Error()
}
