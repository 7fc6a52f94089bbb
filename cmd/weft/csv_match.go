package main

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/base/pretty"
	"github.com/weft/weft/internal/base/table"
	"github.com/weft/weft/internal/front/model"
	"github.com/weft/weft/internal/ir"
)

// columnNames names the columns of an input or a result: by its labels, or its own name, or that with a number.
func columnNames(p model.Port, width int) []string {
	switch {
	case len(p.Labels.Text) == width && width > 0:
		return p.Labels.Text
	case width == 1:
		return []string{p.Name}
	}
	return ir.Each(ir.Axes(width), func(i int) string { return p.Name + "_" + strconv.Itoa(i) })
}

// loosely spells a name without what converters change in it: "Sepal length (cm)" may become "Sepal_length__cm_".
func loosely(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return '_'
	}, name)
}

// finder gives the columns that have a name: exactly or, if none has, loosely.
func finder(header []string) func(name string) []int {
	exact, loose := map[string][]int{}, map[string][]int{}
	for i, name := range header {
		exact[name], loose[loosely(name)] = append(exact[name], i), append(loose[loosely(name)], i)
	}
	return func(name string) []int {
		if found := exact[name]; found != nil {
			return found
		}
		return loose[loosely(name)]
	}
}

// match gives the inputs their columns, by name if it can and otherwise by order. It leaves out the optional inputs that get none.
func match(t *table.Table, intakes []*intake) ([]*intake, error) {
	missing, err := matchByName(t, intakes)
	if err != nil {
		return nil, err
	}
	if len(intakes) > 1 {
		intakes = slices.DeleteFunc(intakes, func(in *intake) bool { return in.Default != nil && in.columns == nil })
	}
	switch {
	case len(intakes) == 0:
		return nil, errors.New("no input is left for its columns")
	case len(missing) > 0:
		return intakes, matchByOrder(t, intakes, missing)
	}
	return intakes, nil
}

// matchByName gives each input the columns that have its names, and -1 for each that is absent. It lists the names that are needed and absent.
func matchByName(t *table.Table, intakes []*intake) (missing []string, _ error) {
	find := finder(t.Header)
	for _, in := range intakes {
		width := in.width()
		if width > len(t.Header)+1<<16 || width == array.Open && len(intakes) == 1 { // too many to name, or all that there are
			missing = append(missing, in.Name)
			continue
		}
		var absent []string
		for _, name := range columnNames(in.Port, max(width, 1)) {
			switch found := find(name); len(found) {
			case 0:
				absent, in.columns = append(absent, name), append(in.columns, -1)
			case 1:
				in.columns = append(in.columns, found[0])
			default:
				return nil, fmt.Errorf("%d columns have the name %q", len(found), name)
			}
		}
		if len(absent) == len(in.columns) {
			in.columns = nil
		}
		if in.Default == nil || in.columns != nil || len(intakes) == 1 {
			missing = append(missing, absent...)
		}
	}
	return missing, nil
}

// matchByOrder deals the columns out to the inputs. It refuses if a name shows that the order is another.
func matchByOrder(t *table.Table, intakes []*intake, missing []string) error {
	columns := t.DataColumns()
	if err := requireHeader(t, columns, missing); err != nil {
		return err
	}
	wanted := 0
	widths := ir.Each(intakes, func(in *intake) int {
		width := in.width()
		if width == array.Open && len(intakes) == 1 {
			width = len(columns)
		}
		wanted += max(width, 1)
		return max(width, 1)
	})
	unnamed := "no column has the name " + abridged(ir.Each(missing, strconv.Quote)) + ", and by order "
	if len(intakes) == 1 && intakes[0].Labels.Text == nil && intakes[0].columns == nil {
		unnamed = ""
	}
	if wanted != len(columns) {
		return fmt.Errorf("%sthe model takes %s, but the file has %d, with commas as the separator: %s", unnamed,
			pretty.Count(wanted, "column"), len(columns), abridged(ir.Each(ir.Pick(t.Header, columns), strconv.Quote)))
	}
	numbered := true
	for i, in := range intakes {
		own := columns[:widths[i]]
		for k, named := range in.columns {
			if named >= 0 && named != own[k] {
				return fmt.Errorf("%sthe column %q is out of place", unnamed, t.Header[named])
			}
		}
		numbered = numbered && (in.DType == array.String || !slices.ContainsFunc(own, func(column int) bool { return !table.IsNumber(t.Header[column]) }))
		in.columns, columns = own, columns[widths[i]:]
	}
	if numbered && slices.ContainsFunc(intakes, func(in *intake) bool { return in.DType != array.String }) && !isCount(ir.Pick(t.Header, t.DataColumns())) {
		return errNoHeader
	}
	return nil
}

var errNoHeader = errors.New("the first line holds numbers, but must be a header: add a line that names the columns")

// requireHeader refuses a first line that is a title, or a row of data with gaps. Matching by order would not notice either.
func requireHeader(t *table.Table, columns []int, missing []string) error {
	names := ir.Pick(t.Header, columns)
	if len(t.Rows) > 0 && slices.ContainsFunc(missing, func(name string) bool { return slices.Contains(t.Rows[0].Cells, name) }) {
		return fmt.Errorf("line %d names the columns: the header must come first, so remove any title above it", t.Rows[0].Line)
	}
	switch i := slices.Index(names, ""); {
	case (i >= 0 || t.Header[0] == "") && slices.ContainsFunc(names, table.IsNumber) && !isCount(names) &&
		!slices.ContainsFunc(names, func(name string) bool { return name != "" && !table.IsNumber(name) }):
		return errNoHeader
	case i >= 0:
		return fmt.Errorf("column %d has no name: the header must come first, so remove any title above it", columns[i]+1)
	}
	return nil
}

// isCount recognises 0, 1, 2…, which is how pandas names the columns of a plain array.
func isCount(names []string) bool {
	return slices.Equal(names, ir.Each(ir.Axes(len(names)), strconv.Itoa))
}
