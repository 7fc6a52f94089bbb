package ir

import "slices"

// Axes returns 0, 1, … rank-1.
func Axes(rank int) []int { return OtherAxes(rank) }

// ShiftAxes moves axes past a new first axis.
func ShiftAxes(axes []int) []int { return Each(axes, func(axis int) int { return axis + 1 }) }

// OtherAxes lists, in order, the axes below rank that are in none of the lists.
func OtherAxes(rank int, lists ...[]int) []int {
	others := make([]int, 0, rank)
	for axis := range rank {
		if !slices.ContainsFunc(lists, func(list []int) bool { return slices.Contains(list, axis) }) {
			others = append(others, axis)
		}
	}
	return others
}

// Pick returns list[axis] for each of axes.
func Pick[T any](list []T, axes []int) []T {
	picked := make([]T, len(axes))
	for i, axis := range axes {
		picked[i] = list[axis]
	}
	return picked
}

// Each returns what f gives for each entry of list.
func Each[From, To any](list []From, f func(From) To) []To {
	results := make([]To, len(list))
	for i, x := range list {
		results[i] = f(x)
	}
	return results
}

// Inverse returns the permutation that undoes perm.
func Inverse(perm []int) []int {
	inverse := make([]int, len(perm))
	for i, axis := range perm {
		inverse[axis] = i
	}
	return inverse
}

// With returns a copy of list in which entry i is x.
func With[T any](list []T, i int, x T) []T {
	list = slices.Clone(list)
	list[i] = x
	return list
}

// Repeat returns n copies of x.
func Repeat[T any](x T, n int) []T { return slices.Repeat([]T{x}, n) }
