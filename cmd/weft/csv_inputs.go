package main

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/base/pretty"
	"github.com/weft/weft/internal/base/table"
	"github.com/weft/weft/internal/front/model"
	"github.com/weft/weft/internal/ir"
)

// isCSV goes by the name, since a table has no mark of its own. It takes .tsv too, so that reading can say what is wrong with it.
func isCSV(path string) bool {
	return slices.Contains([]string{".csv", ".tsv"}, strings.ToLower(filepath.Ext(path)))
}

// readTables adds to given the inputs that CSV files hold. It needs the model's ports, since a table has no types or shapes.
// The file of an --input feeds that input, and one of --inputs feeds all that nothing else does.
func readTables(ports []model.Port, given map[string]*array.Array, flags *programFlags) error {
	for _, file := range flags.files {
		if !isCSV(file.path) {
			continue
		}
		i, err := model.Find(ports, file.name)
		if err != nil {
			return err
		}
		if err := readTable(file.path, ports[i:i+1], given, flags); err != nil {
			return err
		}
	}
	for _, path := range flags.archives {
		if !isCSV(path) {
			continue
		}
		rest := slices.DeleteFunc(slices.Clone(ports), func(p model.Port) bool { return given[p.Name] != nil })
		if err := readTable(path, rest, given, flags); err != nil {
			return err
		}
	}
	return nil
}

func readTable(path string, ports []model.Port, given map[string]*array.Array, flags *programFlags) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	t, err := table.Read(file)
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	intakes, err := match(t, ir.Each(ports, func(p model.Port) *intake { return newIntake(p, slices.Contains(flags.vmap, p.Name)) }))
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	for _, in := range intakes {
		if given[in.Name], err = in.read(t); err != nil {
			return fmt.Errorf("%s: %w", path, err)
		}
	}
	for _, doubt := range doubts(t, intakes) {
		flags.notes = append(flags.notes, path+": "+doubt)
	}
	return nil
}

// doubts names the first case of each thing that is taken as it stands, but is often a slip.
func doubts(t *table.Table, intakes []*intake) (found []string) {
	for _, row := range t.Rows {
		if len(row.Cells) > 1 && strings.TrimSpace(strings.Join(row.Cells, "")) == "" {
			found = append(found, fmt.Sprintf("line %d has only empty cells, and counts as a row of missing values", row.Line))
			break
		}
	}
	for _, in := range intakes {
		for _, column := range in.columns {
			padded := func(row table.Row) bool { return row.Cells[column] != strings.TrimSpace(row.Cells[column]) }
			if i := slices.IndexFunc(t.Rows, padded); i >= 0 && in.DType == array.String {
				return append(found, fmt.Sprintf("line %d: the spaces around %q are part of the text", t.Rows[i].Line, t.Rows[i].Cells[column]))
			}
		}
	}
	return found
}

// intake is an input as a table feeds it.
type intake struct {
	model.Port
	row     []int // the shape that one row fills; at most one dimension is open
	columns []int
	mapped  bool
}

// newIntake lets the rows run along the first axis. If the input is mapped, each row is a whole input instead.
func newIntake(p model.Port, mapped bool) *intake {
	in := &intake{Port: p, row: slices.Clone(p.Shape), mapped: mapped}
	switch {
	case p.AnyRank:
		in.row = []int{array.Open}
	case mapped && p.Rank() > 1 && p.Shape[0] == array.Open:
		in.row[0] = 1
	case !mapped && p.Rank() > 0:
		in.row = in.row[1:]
	}
	return in
}

// width is the number of columns that the input takes, or array.Open.
func (in *intake) width() int {
	if slices.Contains(in.row, array.Open) {
		return array.Open
	}
	return array.Count(in.row)
}

// read gives the input's columns its type and shape.
func (in *intake) read(t *table.Table) (*array.Array, error) {
	missing := math.NaN()
	if in.Labels.Text != nil { // the key is not in the map
		missing = 0
	}
	a, err := t.Matrix(in.DType, in.columns, missing)
	if err != nil {
		return nil, err
	}
	rows, row := len(t.Rows), slices.Clone(in.row)
	if open := slices.Index(row, array.Open); open >= 0 {
		row[open] = 1
		if row[open] = len(in.columns) / max(array.Count(row), 1); array.Count(row) != len(in.columns) || slices.Contains(row[open+1:], array.Open) {
			return nil, fmt.Errorf("a row of %s does not give a shape to input %q, which is %s", pretty.Count(len(in.columns), "cell"), in.Name, in.TypeText())
		}
	}
	a.Shape = slices.Concat([]int{rows}, row)
	switch {
	case in.mapped || in.Fits(a.Shape):
	case in.Rank() == 0 && rows == 1:
		a.Shape = nil
	case in.Rank() == 0 || in.Shape[0] == 1:
		return nil, fmt.Errorf("it has %d rows, but input %q is %s: to run the model on each row, add --vmap %[2]s", rows, in.Name, in.TypeText())
	}
	return a, nil
}
