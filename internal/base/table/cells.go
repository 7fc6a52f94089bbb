package table

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"

	"github.com/weft/weft/internal/base/array"
)

// Matrix gives some columns as an array, with a row for each of the table's. An empty cell is the number missing, or the empty string.
func (t *Table) Matrix(dtype array.DType, columns []int, missing float64) (*array.Array, error) {
	if dtype.Is(array.Complex) {
		return nil, fmt.Errorf("a CSV file cannot hold %v", dtype)
	}
	a := array.NewSpelled(array.Of(dtype, len(t.Rows), len(columns)))
	for i, row := range t.Rows {
		for j, column := range columns {
			at, cell := i*len(columns)+j, row.Cells[column]
			if dtype == array.String {
				a.Strings[at] = cell
			} else if err := setNumber(a, at, strings.TrimSpace(cell), missing); err != nil {
				return nil, fmt.Errorf("line %d, column %q: %w", row.Line, t.Header[column], err)
			}
		}
	}
	return a, nil
}

// IsNumber reports whether a cell holds a number.
func IsNumber(cell string) bool {
	_, err := strconv.ParseFloat(strings.TrimSpace(cell), 64)
	return err == nil
}

var withCommas = regexp.MustCompile(`^[-+]?[\d.]*,[\d,.]+([eE][-+]?\d+)?$`)

// parse reads a number, or a truth value as 1 or 0.
func parse(cell string) (float64, error) {
	x, err := strconv.ParseFloat(cell, 64)
	switch {
	case err == nil && !strings.ContainsAny(cell, "_xX"):
		return x, nil
	case errors.Is(err, strconv.ErrRange):
		return 0, fmt.Errorf("%s is too large", cell)
	case strings.EqualFold(cell, "true"):
		return 1, nil
	case strings.EqualFold(cell, "false"):
		return 0, nil
	case withCommas.MatchString(cell):
		return 0, fmt.Errorf("%q has a decimal comma or a thousands separator: write numbers as in 1234.5", cell)
	}
	return 0, fmt.Errorf("%q is not a number: write numbers as in -1234.5, and leave the cell empty for a missing value", cell)
}

func setNumber(a *array.Array, at int, cell string, missing float64) (err error) {
	x := missing
	if cell != "" {
		if x, err = parse(cell); err != nil {
			return err
		}
	}
	if a.DType.Is(array.Float) {
		if a.SetFloat(at, x); math.IsInf(a.Float(at), 0) && !math.IsInf(x, 0) {
			return fmt.Errorf("%s is too large for %v", cell, a.DType)
		}
		return nil
	}
	if math.IsNaN(x) {
		return fmt.Errorf("the value is missing, which %v cannot express", a.DType)
	}
	// A column of integers that has had a gap is written as 3.0. Longer integers are read from the text, since x is rounded.
	const exact = 1 << 53
	digits := strings.TrimSuffix(strings.TrimPrefix(cell, "+"), ".0")
	if x == math.Trunc(x) && math.Abs(x) < exact {
		digits = strconv.FormatInt(int64(x), 10)
	}
	var bits uint64
	switch {
	case a.DType == array.Bool:
		bits, err = strconv.ParseUint(digits, 10, 1)
	case a.DType.Is(array.Unsigned):
		bits, err = strconv.ParseUint(digits, 10, 8*a.DType.Size())
	default:
		var signed int64
		signed, err = strconv.ParseInt(digits, 10, 8*a.DType.Size())
		bits = uint64(signed)
	}
	if err != nil {
		return fmt.Errorf("%s is not a value of %v", cell, a.DType)
	}
	a.SetBits(at, bits)
	return nil
}

// Cell spells an element of a real or a string array. A float has as many digits as tell it from its neighbours.
func Cell(a *array.Array, i int) string {
	switch {
	case a.DType == array.String:
		return Text(a.Strings[i])
	case a.DType == array.Bool:
		return strconv.FormatBool(a.Bits(i) != 0)
	case a.DType.Is(array.Unsigned):
		return strconv.FormatUint(a.Bits(i), 10)
	case a.DType.Is(array.Signed):
		return strconv.FormatInt(a.Int(i), 10)
	}
	return strings.TrimPrefix(strconv.FormatFloat(a.Float(i), 'g', -1, max(32, 8*a.DType.Size())), "+")
}

// formula matches the text that a spreadsheet may evaluate. Some skip spaces, and some take the signs in their full-width forms.
var formula = regexp.MustCompile(`^([\t\r\n]|[\s\p{Z}\p{C}]*[-=+@－＝＋＠])`)

// Text gives the cell for a string. An apostrophe goes before one that a spreadsheet would take for a formula.
func Text(s string) string {
	if formula.MatchString(s) {
		return "'" + s
	}
	return s
}
