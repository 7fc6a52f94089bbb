// Package tfexample has the kernel that parses TensorFlow's Example and SequenceExample records.
package tfexample

import (
	"fmt"
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/base/fault"
	"github.com/weft/weft/internal/base/limit"
	"github.com/weft/weft/internal/run/text"
	"github.com/weft/weft/internal/run/text/tfops"
)

func init() { text.Register[Parse]("tf.ParseExample") }

// Form says which tensors a feature becomes.
type Form uint8

const (
	// Fixed gives a tensor of the feature's Shape for each record. A list has one for each step, and also gives the numbers of steps.
	Fixed Form = iota
	// Padded gives any number of such tensors for each record.
	Padded
	// Sparse gives what tfops.Sparse does.
	Sparse
	// Ragged gives values, and then splits for each ragged axis.
	Ragged
)

// Feature says how to read one feature, or one list of features.
type Feature struct {
	Key    string
	Form   Form
	DType  array.DType
	Shape  []int
	Splits array.DType
	// List makes it a list of a SequenceExample. One that is Fixed must be present, unless it is Optional.
	List, Optional bool
}

// TakesDefault reports whether the feature has an input. That of a Fixed one is empty if it is required,
// and that of a Padded one is the padding.
func (f Feature) TakesDefault() bool { return !f.List && f.Form <= Padded }

// Parse takes a vector of records, and then the features' defaults. It gives the tensors of each feature in turn.
type Parse struct{ Features []Feature }

// Kernel implements text.Op.
func (p Parse) Kernel() (text.Kernel, error) {
	places := map[bool]map[string][]int{false: {}, true: {}}
	for i, f := range p.Features {
		places[f.List][f.Key] = append(places[f.List][f.Key], i)
	}
	return func(in []*array.Array) (out []*array.Array, _ error) {
		columns, defaults := make([]*column, len(p.Features)), in[1:]
		for i, f := range p.Features {
			columns[i] = &column{Feature: f, values: values{dtype: f.DType}, rows: tfops.Splits{0}, steps: tfops.Splits{0}}
			if f.TakesDefault() {
				columns[i].fallback, defaults = defaults[0], defaults[1:]
			}
		}
		for row, record := range in[0].Strings {
			read(row, []byte(record), columns, places[false], places[true])
		}
		for _, c := range columns {
			out = append(out, c.tensors()...)
		}
		return out, nil
	}, nil
}

// read adds a record to the columns. The maps give the columns for each key.
func read(row int, record []byte, columns []*column, features, lists map[string][]int) {
	var current *column
	err := func() (err error) {
		defer fault.Catch(&err)
		found := make([][]byte, len(columns))
		note := func(places map[string][]int) func(key, value []byte) {
			return func(key, value []byte) {
				for _, i := range places[string(key)] {
					found[i] = value // The last one counts.
				}
			}
		}
		entries(record, featuresField, note(features))
		if len(lists) > 0 {
			entries(record, featureListsField, note(lists))
		}
		for i, c := range columns {
			current = c
			c.add(found[i])
		}
		return nil
	}()
	if err == nil {
		return
	}
	where := fmt.Sprint("record ", row)
	if current != nil {
		where = fmt.Sprintf("the feature %q of %s", current.Key, where)
	}
	fault.Raise(fault.ErrInvalid, "%s: %v", where, err)
}

// column collects one feature.
type column struct {
	Feature
	fallback *array.Array
	values   values
	// rows divides the values by record. In a list, it divides the steps, and steps divides the values.
	rows, steps tfops.Splits
}

func (c *column) add(message []byte) {
	if !c.List {
		c.addFeature(message)
		c.rows = append(c.rows, c.values.len())
		return
	}
	if message == nil && c.Form == Fixed && !c.Optional {
		fault.Raise(fault.ErrInvalid, "it is missing")
	}
	for feature := range inner(message, 1) {
		c.addFeature(feature)
		c.steps = append(c.steps, c.values.len())
	}
	c.rows = append(c.rows, c.steps.Rows())
}

func (c *column) addFeature(feature []byte) {
	before := c.values.len()
	present := c.values.add(feature)
	count, size := c.values.len()-before, array.Count(c.Shape)
	switch {
	case c.Form == Fixed && !present && !c.List:
		if c.fallback.Len() != size {
			fault.Raise(fault.ErrInvalid, "it is missing, and has no default")
		}
		c.values.strings, c.values.data = append(c.values.strings, c.fallback.Strings...), append(c.values.data, c.fallback.Data...)
	case c.Form == Fixed && count != size, c.Form == Padded && count%size != 0:
		fault.Raise(fault.ErrInvalid, "its %d values do not suit the shape %v", count, c.Shape)
	}
}

func (c *column) tensors() []*array.Array {
	flat, levels := c.values.array(), []tfops.Splits{c.rows}
	if c.List {
		levels = append(levels, c.steps)
	}
	switch {
	case c.Form == Sparse:
		return tfops.Sparse(flat, levels...)
	case c.Form == Ragged:
		out := []*array.Array{flat}
		for _, level := range levels {
			out = append(out, level.Array(c.Splits))
		}
		return out
	case c.List:
		lengths := make([]int64, c.rows.Rows())
		for i := range lengths {
			lengths[i] = int64(c.rows[i+1] - c.rows[i])
		}
		return []*array.Array{c.padded(flat, array.Count(c.Shape), c.rows.Width()), array.From(lengths, len(lengths))}
	case c.Form == Padded:
		return []*array.Array{c.padded(flat, 1, c.rows.Width()/array.Count(c.Shape))}
	default:
		flat.Shape = slices.Concat([]int{c.rows.Rows()}, c.Shape)
		return []*array.Array{flat}
	}
}

// padded gives each record room for width tensors of the feature's shape. Its rows count in units of so many values.
func (c *column) padded(flat *array.Array, unit, width int) *array.Array {
	size := width * array.Count(c.Shape)
	if int64(size)*int64(c.rows.Rows()) > limit.MadeElements {
		fault.Raise(fault.ErrLimit, "the feature %q would be padded to more than %d elements", c.Key, limit.MadeElements)
	}
	out := array.NewSpelled(array.Of(c.DType, slices.Concat([]int{c.rows.Rows(), width}, c.Shape)...))
	for row := range c.rows.Rows() {
		for i := range size {
			if at := unit*c.rows[row] + i; at < unit*c.rows[row+1] {
				out.CopyElement(row*size+i, flat, at)
			} else if c.fallback != nil {
				out.CopyElement(row*size+i, c.fallback, 0)
			}
		}
	}
	return out
}
