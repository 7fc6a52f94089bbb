package manifest

import (
	"strconv"

	"github.com/weft/weft/internal/run/formula"
)

// This file has what version 2 adds: shapes that are worked out at run time.

// Dim is a dimension whose length the caller chooses.
type Dim struct {
	Name  string
	Spans []Span // rising, and apart
}

// Span is the lengths from First to Last.
type Span struct{ First, Last int }

// Count is the number of lengths.
func (d Dim) Count() (n int) {
	for _, s := range d.Spans {
		n += s.Last - s.First + 1
	}
	return n
}

// At returns the length at a position below Count.
func (d Dim) At(position int) int {
	spans := d.Spans
	for ; position > spans[0].Last-spans[0].First; spans = spans[1:] {
		position -= spans[0].Last - spans[0].First + 1
	}
	return spans[0].First + position
}

// Position is the inverse of At. It is -1 for a length that d does not have.
func (d Dim) Position(length int) (position int) {
	for _, s := range d.Spans {
		if s.First <= length && length <= s.Last {
			return position + length - s.First
		}
		position += s.Last - s.First + 1
	}
	return -1
}

// String spells d as in batch=1..8,16.
func (d Dim) String() string {
	text, separator := d.Name, "="
	for _, s := range d.Spans {
		text, separator = text+separator+strconv.Itoa(s.First), ","
		if s.Last > s.First {
			text += ".." + strconv.Itoa(s.Last)
		}
	}
	return text
}

// Dims lists dimensions. Their combinations are numbered from 0, in row-major order.
type Dims []Dim

// Count is the number of combinations.
func (dims Dims) Count() int {
	n := 1
	for _, d := range dims {
		n *= d.Count()
	}
	return n
}

// Lengths fills in those of a combination.
func (dims Dims) Lengths(combination int, lengths []int32) {
	for i := len(dims) - 1; i >= 0; i-- {
		n := dims[i].Count()
		lengths[i], combination = int32(dims[i].At(combination%n)), combination/n
	}
}

// Layout has the shapes of one program.
type Layout struct {
	// Guards say which lengths of the Dims the program serves: those for which none is negative.
	Guards []formula.Formula
	// Args and Results hold a shape for each. With Dims, all programs have the same formulas for their Args.
	Args, Results []Shape
	// Reported is the number of lengths that the program computes.
	Reported int
}

// Serves reports whether lengths pass the guards.
func (l *Layout) Serves(lengths []int32) bool {
	for _, guard := range l.Guards {
		if guard.Eval(lengths, nil) < 0 {
			return false
		}
	}
	return true
}

// Shape lists axes.
type Shape []Axis

// Axis is the length of an axis, which is at most Bound.
type Axis struct {
	Length formula.Formula
	Bound  int
}

// Eval gives the length. Without a report, one that the program computes is its bound.
func (a Axis) Eval(lengths []int32, report []int64) int {
	if report == nil && a.Length.IsComputed() {
		return a.Bound
	}
	return int(min(max(a.Length.Eval(lengths, report), 0), int64(a.Bound)))
}

// Count is the number of elements.
func (s Shape) Count(lengths []int32, report []int64) int {
	n := 1
	for _, axis := range s {
		n *= axis.Eval(lengths, report)
	}
	return n
}

// Append appends the lengths of the axes.
func (s Shape) Append(shape []int, lengths []int32, report []int64) []int {
	for _, axis := range s {
		shape = append(shape, axis.Eval(lengths, report))
	}
	return shape
}

func (c *codec) lengths(m *Manifest) {
	for i := range sized(c, (*[]Dim)(&m.Dims)) {
		d := &m.Dims[i]
		c.text(&d.Name)
		for k := range sized(c, &d.Spans) {
			c.numbers(&d.Spans[k].First, &d.Spans[k].Last)
		}
	}
	for i := range sized(c, &m.Layouts) {
		l := &m.Layouts[i]
		c.numbers(&l.Reported)
		for k := range sized(c, &l.Guards) {
			c.formula(&l.Guards[k])
		}
		c.shapes(&l.Args)
		c.shapes(&l.Results)
	}
	c.failed = c.failed || len(m.Layouts) == 0
}

func (c *codec) shapes(shapes *[]Shape) {
	for i := range sized(c, shapes) {
		shape := (*[]Axis)(&(*shapes)[i])
		for k := range sized(c, shape) {
			c.formula(&(*shape)[k].Length)
			c.numbers(&(*shape)[k].Bound)
		}
	}
}

func (c *codec) formula(f *formula.Formula) {
	for i := range sized(c, (*[]formula.Step)(f)) {
		step := &(*f)[i]
		bits := uint64(step.N)
		c.numbers((*int)(&step.Operator))
		c.word(&bits)
		step.N = int64(bits)
	}
}
