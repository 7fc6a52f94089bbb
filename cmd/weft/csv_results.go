package main

import (
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/base/npy"
	"github.com/weft/weft/internal/base/table"
	"github.com/weft/weft/internal/front/model"
	"github.com/weft/weft/internal/ir"
)

// writeCSV writes results side by side, with a row for each position on their first axis.
func writeCSV(w io.Writer, ports []model.Port, results []npy.Named) error {
	if len(results) == 0 {
		return errors.New("the model has no results to write")
	}
	rowsOf := func(a *array.Array) int { return array.Count(a.Shape[:min(a.Rank(), 1)]) }
	rows, uses := rowsOf(results[0].Array), map[string]int{}
	names := make([][]string, len(results))
	for i, result := range results {
		a := result.Array
		if a.DType.Is(array.Complex) {
			return fmt.Errorf("the result %q is %v, which a CSV file cannot hold: write an .npz file", result.Name, a.DType)
		}
		if rowsOf(a) != rows {
			return fmt.Errorf("the results %q and %q have %d and %d rows, so they make no table: choose some with --fetch, or write an .npz file",
				results[0].Name, result.Name, rows, rowsOf(a))
		}
		names[i] = columnNames(ports[i], array.Count(a.Shape[min(a.Rank(), 1):]))
		for _, name := range names[i] {
			uses[name]++
		}
	}
	var header []string
	for i, port := range ports {
		labelled := port.Labels.Text != nil && slices.Equal(names[i], port.Labels.Text)
		clashes := labelled && slices.ContainsFunc(names[i], func(name string) bool { return uses[name] > 1 })
		for _, name := range names[i] {
			if clashes {
				name = port.Name + "_" + name
			}
			if clashes || !labelled || port.Labels.Ints == nil { // a label such as -1 is a number
				name = table.Text(name)
			}
			header = append(header, name)
		}
	}
	return table.Write(w, header, rows, ir.Each(results, func(result npy.Named) *array.Array { return result.Array }))
}
