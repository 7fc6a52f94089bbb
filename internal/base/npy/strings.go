package npy

import (
	"io"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/weft/weft/internal/base/array"
)

// characters is how NumPy stores each string of an array: as a row of bytes (S) or of code points (U), filled up with zeros.
// So no string in a file ends in a zero.
type characters struct {
	dtype array.DType
	width int
}

func parseCharacters(code string) (_ characters, ok bool) {
	dtype, ok := map[byte]array.DType{'S': array.Uint8, 'U': array.Int32}[code[0]]
	width, err := strconv.Atoi(code[1:])
	return characters{dtype, width}, ok && err == nil && width >= 0
}

// stored is the type of the matrix that holds so many strings.
func (c characters) stored(count int) (array.Type, error) {
	t := array.Of(c.dtype, count, c.width)
	if err := t.Check(); err != nil {
		return t, err
	}
	if c.width == 0 && count > 0 { // NumPy writes no such file, whose size would not bound the array's.
		return t, invalid("the header declares strings of no width")
	}
	return t, nil
}

// decodeStrings turns the rows of a matrix of characters into strings. Code points become UTF-8.
func decodeStrings(rows *array.Array, shape []int) (*array.Array, error) {
	a, width := array.NewSpelled(array.Of(array.String, shape...)), rows.Shape[1]
	for i := range a.Strings {
		if rows.DType == array.Uint8 {
			a.Strings[i] = string(withoutZeros(rows.Data[i*width:][:width]))
			continue
		}
		row := withoutZeros(array.View[rune](rows)[i*width:][:width])
		if at := slices.IndexFunc(row, func(r rune) bool { return !utf8.ValidRune(r) }); at >= 0 {
			return nil, invalid("string %d holds %#x, which is no Unicode character", i, uint32(row[at]))
		}
		a.Strings[i] = string(row)
	}
	return a, nil
}

func withoutZeros[T byte | rune](row []T) []T {
	for len(row) > 0 && row[len(row)-1] == 0 {
		row = row[:len(row)-1]
	}
	return row
}

// writeStrings writes a U array, or an S array if a string is not UTF-8.
func writeStrings(w io.Writer, a *array.Array) error {
	if at := slices.IndexFunc(a.Strings, func(s string) bool { return strings.HasSuffix(s, "\x00") }); at >= 0 {
		return invalid("string %d ends in a zero byte, which NumPy's arrays of strings cannot hold", at)
	}
	if slices.ContainsFunc(a.Strings, func(s string) bool { return !utf8.ValidString(s) }) {
		return writeRows(w, a, "S", func(s string) []byte { return []byte(s) })
	}
	return writeRows(w, a, "U", func(s string) []rune { return []rune(s) })
}

func writeRows[T byte | rune](w io.Writer, a *array.Array, kind string, split func(string) []T) error {
	width := 1
	for _, s := range a.Strings {
		width = max(width, len(split(s)))
	}
	row := make([]T, width)
	stored := array.From(row, width)
	_, err := w.Write(formatHeader(a.Type, kind+strconv.Itoa(width), stored.DType.Size()))
	for i := 0; i < len(a.Strings) && err == nil; i++ {
		clear(row[copy(row, split(a.Strings[i])):])
		_, err = w.Write(stored.Data)
	}
	return err
}
