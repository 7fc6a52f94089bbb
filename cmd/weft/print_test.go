package main

import (
	"math"
	"strings"
	"testing"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/base/npy"
)

func TestPrintArrays(t *testing.T) {
	counting := func(shape ...int) *array.Array {
		a := array.New(array.Of(array.Int32, shape...))
		for i := range a.Len() {
			a.SetBits(i, uint64(i))
		}
		return a
	}
	for want, a := range map[string]*array.Array{
		"float32[4]\n[  0.1   NaN  -Inf 1e+30]": array.From([]float32{0.1, float32(math.NaN()), float32(math.Inf(-1)), 1e30}, 4),
		"float16[]\n0.1":                        array.Scalar(array.Float16, 0.1),
		"bfloat16[]\n3.14":                      array.Scalar(array.BFloat16, math.Pi),
		"bool[2]\n[ true false]":                array.From([]bool{true, false}, 2),
		"uint64[]\n18446744073709551615":        array.From([]uint64{math.MaxUint64}),
		"complex64[]\n(0.1-2i)":                 array.From([]complex64{0.1 - 2i}),
		"int32[2,0]\n[]":                        counting(2, 0),
		`int32[2,2,3]
[[[ 0  1  2]
  [ 3  4  5]]

 [[ 6  7  8]
  [ 9 10 11]]]`: counting(2, 2, 3),
		`int32[36]
[ 0  1  2  3  4  5  6  7  8  9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24 25 26 27 28 29 30 31
 32 33 34 35]`: counting(36),
		`int32[100,20]
[[   0    1    2 ...   17   18   19]
 [  20   21   22 ...   37   38   39]
 [  40   41   42 ...   57   58   59]
 ...
 [1940 1941 1942 ... 1957 1958 1959]
 [1960 1961 1962 ... 1977 1978 1979]
 [1980 1981 1982 ... 1997 1998 1999]]`: counting(100, 20),
	} {
		var got strings.Builder
		check(t, printArrays(&got, []npy.Named{{Name: "x", Array: a}}))
		wantEqual(t, got.String(), "x: "+want+"\n")
	}
}
