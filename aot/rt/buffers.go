package rt

import "unsafe"

// Element lists the Go types of elements. A uint16 also holds the bits of a float16 or a bfloat16.
type Element interface {
	bool | int8 | int16 | int32 | int64 | uint8 | uint16 | uint32 | uint64 |
		float32 | float64 | complex64 | complex128
}

// Arg is an argument of [Instance.Run].
type Arg struct {
	data    unsafe.Pointer // nil for a scalar
	bytes   int
	scalar  complex128 // room for any
	strings []string
}

// Slice returns the argument that borrows data.
func Slice[T Element](data []T) Arg {
	return Arg{data: addressOf(data), bytes: len(data) * sizeOf[T]()}
}

// Scalar returns the argument that holds x.
func Scalar[T Element](x T) Arg {
	arg := Arg{bytes: sizeOf[T]()}
	*(*T)(unsafe.Pointer(&arg.scalar)) = x
	return arg
}

func sizeOf[T any]() int { return int(unsafe.Sizeof(*new(T))) }

// Own returns the instance's buffer for an argument at a size, counted from 1. It is nil if there is no such size.
func Own[T Element](x *Instance, i, size int) []T { return View[T](x.ownBytes(i, size)) }

// Result returns a result of the last run, which must have succeeded.
func Result[T Element](x *Instance, i int) []T {
	return View[T](x.results.parts[i][:x.resultBytes[i]])
}

// Var returns the memory that holds a variable until the next run.
func Var[T Element](x *Instance, i int) []T {
	if x == nil || x.state.block == nil {
		return nil
	}
	return View[T](x.vars[i])
}

// First returns the address of data's first element, or nil.
func First[T Element](data []T) *T { return unsafe.SliceData(data) }

// View returns the memory of data as whole values of another type, which must hold no pointers and not be empty.
func View[To any, From Element](data []From) []To {
	return unsafe.Slice((*To)(addressOf(data)), len(data)*sizeOf[From]()/sizeOf[To]())
}
