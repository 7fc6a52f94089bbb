package aot

import (
	"context"
	"fmt"
	"slices"

	"github.com/weft/weft/internal/base/arith"
	"github.com/weft/weft/internal/base/fault"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/open"
	"github.com/weft/weft/internal/run/manifest"
)

// This file covers the lengths of open dimensions with few programs.

// MostSizes bounds the programs in one build.
const MostSizes = 256

const (
	// Bounds fall by this factor from the end of a range. A program's work follows the length, so a coarse
	// step costs little time, but its memory follows the bound.
	boundStep  = 4
	leastBound = 16
	// leastOpen is the fewest lengths that share a program. Fewer get static ones, which are faster.
	leastOpen = 3
)

// pieces divides a dimension into the spans that share a program, if nothing pins it. The lengths 0 and 1 are always static.
func pieces(d manifest.Dim) (list []manifest.Span) {
	for _, s := range d.Spans {
		for ; s.First <= s.Last && (s.First < 2 || s.Last-s.First+1 < leastOpen); s.First++ {
			list = append(list, manifest.Span{First: s.First, Last: s.First})
		}
		for at := len(list); s.First <= s.Last; {
			below := arith.CeilDiv(s.Last, boundStep)
			if below < max(leastBound, s.First+leastOpen-1) {
				below = s.First - 1
			}
			list, s.Last = slices.Insert(list, at, manifest.Span{First: below + 1, Last: s.Last}), below
		}
	}
	return list
}

// IsRange reports whether some of d's lengths would share a program.
func IsRange(d manifest.Dim) bool { return len(pieces(d)) < d.Count() }

// box is the lengths from low to high, of each dimension.
type box struct{ low, high []int64 }

// cover finds programs for all lengths of some dimensions.
type cover struct {
	dims manifest.Dims
	// lower adds the program for some lengths, whose symbols are in the table.
	lower func(cell box, table *open.Table) error
	count int
	pins  []string // notes, with repeats
}

// cells covers each combination of the pieces of those dimensions that cell lacks.
func (c *cover) cells(ctx context.Context, cell box) {
	next := len(cell.low)
	if next == len(c.dims) {
		c.fill(ctx, cell, cell, new([]open.Guards))
		return
	}
	for _, s := range pieces(c.dims[next]) {
		c.cells(ctx, box{append(slices.Clip(cell.low), int64(s.First)), append(slices.Clip(cell.high), int64(s.Last))})
	}
}

// fill adds programs to those that a cell has, until all lengths in a part of it pass the guards of one.
// It bisects the part where intervals cannot tell.
func (c *cover) fill(ctx context.Context, cell, part box, programs *[]open.Guards) {
	if err := ctx.Err(); err != nil {
		fault.Raise(err, "%v", err)
	}
	split := -1
	for _, guards := range *programs {
		hold, undecided := guards.Throughout(part.low, part.high)
		if hold {
			return
		}
		split = max(split, undecided)
	}
	if split >= 0 {
		middle := (part.low[split] + part.high[split]) / 2
		c.fill(ctx, cell, box{part.low, ir.With(part.high, split, middle)}, programs)
		c.fill(ctx, cell, box{ir.With(part.low, split, middle+1), part.high}, programs)
		return
	}
	*programs = append(*programs, c.add(cell, part.low))
	c.fill(ctx, cell, part, programs)
}

// add lowers the program for some lengths in a cell, and returns its guards.
func (c *cover) add(cell box, lengths []int64) open.Guards {
	if c.count++; c.count > MostSizes {
		message := fmt.Sprintf("the lengths need over %d sizes, each with code of its own", MostSizes)
		if len(c.pins) > 0 {
			message += ", since " + c.pins[len(c.pins)-1]
		}
		fault.Raise(fault.ErrLimit, "%s", message)
	}
	bounds := slices.Clone(cell.high)
	for i, low := range cell.low {
		if low == bounds[i] {
			bounds[i] = 0
		}
	}
	table := open.NewTable(lengths, bounds)
	if err := c.lower(cell, table); err != nil {
		panic(c.located(err, lengths))
	}
	for _, pin := range table.Pins() {
		cause := fault.Error{Pos: pin.Pos, Op: pin.Op, Message: pin.Reason}
		c.pins = append(c.pins, fmt.Sprintf("dimension %q is pinned, and has code for each length: %v", c.dims[pin.Symbol].Name, &cause))
	}
	if hold, _ := table.Guards().Throughout(lengths, lengths); !hold {
		fault.Raise(fault.ErrInternal, "internal error: the lengths %v fail the guards of their own program", lengths)
	}
	return table.Guards()
}

// located adds to an error the lengths for which it arose.
func (c *cover) located(err error, lengths []int64) *fault.Error {
	failure := *asFault(Explain(err))
	for i, d := range c.dims {
		separator := ","
		if i == 0 {
			separator = "; the lengths are"
		}
		failure.Message += fmt.Sprintf("%s %s=%d", separator, d.Name, lengths[i])
	}
	return &failure
}
