package rt

import (
	"slices"
	"strconv"

	"github.com/weft/weft/internal/run/manifest"
)

// A size is a set of shapes, counted from 1. In a package with open dimensions it is a combination of
// their lengths, and one program serves many. In any other, each size has a program of its own.

// SizeOf returns the size in which the open dimensions have these lengths. If one is out
// of range the size is negative, and tells Run which.
func (p *Program) SizeOf(lengths ...int) int {
	if p.decoded.Do(p.decode); p.manifest == nil {
		return -1
	}
	combination := 0
	for i, d := range p.manifest.Dims {
		position := d.Position(lengths[i])
		if position < 0 {
			return -1 - i
		}
		combination = combination*d.Count() + position
	}
	return combination + 1
}

// Describe fills in the shapes and counts of s's arguments and results, in a package with open dimensions.
// It returns an empty Signature if there is no such size.
func (p *Program) Describe(size int, s Signature) Signature {
	if p.decoded.Do(p.decode); p.manifest == nil {
		return Signature{}
	}
	m := p.manifest
	lengths := make([]int32, len(m.Dims))
	index := p.locate(size, lengths)
	if index < 0 {
		return Signature{}
	}
	fill := func(ports Ports, listed []manifest.Port, shapes []manifest.Shape) {
		for i, shape := range shapes {
			count := shape.Count(lengths, nil)
			ports[i].Shape, ports[i].Count, ports[i].Bytes = shape.Append([]int{}, lengths, nil), count, count*listed[i].ElementSize
		}
	}
	fill(s.Args, m.Args, m.Layouts[index].Args)
	fill(s.Results, m.Results, m.Layouts[index].Results)
	return s
}

func (p *Program) isOpen() bool { return len(p.manifest.Dims) > 0 }

func (p *Program) sizes() int {
	if p.isOpen() {
		return p.manifest.Dims.Count()
	}
	return p.manifest.Sizes
}

// locate returns the index of the program for a size, or -1, and fills in the lengths.
func (p *Program) locate(size int, lengths []int32) int {
	switch m := p.manifest; {
	case size < 1 || size > p.sizes():
		return -1
	case !p.isOpen():
		return size - 1
	default:
		m.Dims.Lengths(size-1, lengths)
		return slices.IndexFunc(m.Layouts, func(l manifest.Layout) bool { return l.Serves(lengths) })
	}
}

// argBytes is what an argument takes in a program, for these lengths.
func (p *Program) argBytes(arg, index int, lengths []int32) int {
	port := &p.manifest.Args[arg]
	if p.isOpen() {
		return p.manifest.Layouts[index].Args[arg].Count(lengths, nil) * port.ElementSize
	}
	return port.Bytes[index]
}

// choose returns the index of the program to run, and sets the lengths. args must fit the size, which they decide if it is 0.
func (x *Instance) choose(size int, args []Arg) (index int, err error) {
	p, m := x.program, x.program.manifest
	if size == 0 {
		if size, err = x.infer(args); err != nil {
			return 0, err
		}
	}
	if size < 0 && size >= -len(m.Dims) {
		return 0, p.fail(ErrInvalid, "a length is out of range: the program was built for "+m.Dims[-1-size].String())
	}
	if index = p.locate(size, x.lengths); index < 0 {
		return 0, p.fail(ErrInvalid, "there is no size "+strconv.Itoa(size))
	}
	for i, port := range m.Args {
		if want := p.argBytes(i, index, x.lengths); args[i].bytes != want {
			return 0, p.fail(ErrInvalid, describe(port, args[i])+", but must have "+strconv.Itoa(want/port.ElementSize))
		}
	}
	return index, nil
}

// fitting counts the sizes that arguments fit, and has one of them.
type fitting struct{ count, size int }

// infer returns the only size that args fit.
func (x *Instance) infer(args []Arg) (size int, err error) {
	p, m := x.program, x.program.manifest
	var found fitting
	switch {
	case p.sizes() == 1:
		return 1, nil
	case x.inferred > 0 && slices.EqualFunc(args, x.inferredFrom, func(arg Arg, bytes int) bool { return arg.bytes == bytes }):
		return x.inferred, nil
	case p.isOpen():
		x.search(args, 0, 0, 0, m.Dims[0].Count()-1, &found)
	default:
		for index := range m.Sizes {
			if fits(m.Args, index, args) {
				found = fitting{found.count + 1, index + 1}
			}
		}
	}
	if found.count == 1 {
		for i := range args {
			x.inferredFrom[i] = args[i].bytes
		}
		x.inferred = found.size
		return found.size, nil
	}
	if found.count > 1 {
		return 0, p.fail(ErrInvalid, "the arguments fit several sizes: set their Size")
	}
	message := "the arguments fit none of the sizes that were built"
	for _, d := range m.Dims {
		message += ", " + d.String()
	}
	for i, port := range m.Args {
		message += "; " + describe(port, args[i])
	}
	return 0, p.fail(ErrInvalid, message)
}

func fits(ports []manifest.Port, index int, args []Arg) bool {
	for i := range ports {
		if args[i].bytes != ports[i].Bytes[index] {
			return false
		}
	}
	return true
}

// search finds up to two sizes that args fit, by bisection, since no argument shrinks as a length grows. The dimensions
// before dim have their lengths and make the combination outer, and dim is between the positions first and last.
func (x *Instance) search(args []Arg, outer, dim, first, last int, found *fitting) {
	p, dims := x.program, x.program.manifest.Dims
	low, high := x.lengths, x.trial
	low[dim], high[dim] = int32(dims[dim].At(first)), int32(dims[dim].At(last))
	for i := dim + 1; i < len(dims); i++ {
		low[i], high[i] = int32(dims[i].At(0)), int32(dims[i].At(dims[i].Count()-1))
	}
	for i := range args {
		if args[i].bytes < p.argBytes(i, 0, low) || args[i].bytes > p.argBytes(i, 0, high) {
			return
		}
	}
	switch combination := outer*dims[dim].Count() + first; {
	case found.count > 1:
	case first < last:
		middle := first + (last-first)/2
		x.search(args, outer, dim, first, middle, found)
		x.search(args, outer, dim, middle+1, last, found)
	case dim+1 < len(dims):
		x.search(args, combination, dim+1, 0, dims[dim+1].Count()-1, found)
	default:
		*found = fitting{found.count + 1, combination + 1}
	}
}

func describe(port manifest.Port, arg Arg) string {
	return port.Name + " has " + strconv.Itoa(arg.bytes/port.ElementSize) + " elements"
}
