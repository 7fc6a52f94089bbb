package ir

import "github.com/weft/weft/internal/base/array"

// Run is some neighbouring axes of one shape, and those of another that hold the same elements.
type Run struct{ From, To []int }

// Runs divides two shapes of as many elements, which are not empty, into the shortest runs. Axes of length 1 are in none.
func Runs(from, to []int) (runs []Run) {
	var run Run
	next := func(shape []int, axis, count *int, into *[]int) {
		for shape[*axis] == 1 {
			*axis++
		}
		*into, *count = append(*into, *axis), *count*shape[*axis]
		*axis++
	}
	for i, j, left, right, all := 0, 0, 1, 1, array.Count(from); left < all || right < all; {
		if left <= right {
			next(from, &i, &left, &run.From)
		} else {
			next(to, &j, &right, &run.To)
		}
		if left == right {
			runs, run = append(runs, run), Run{}
		}
	}
	return runs
}
