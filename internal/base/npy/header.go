// Package npy reads and writes NumPy's .npy and .npz files.
//
// It does not use codeberg.org/sbinet/npyio, whose reader (v0.14.0) refuses
// version 3 of the format, allocates whatever a header declares, and panics on
// a header that has no newline.
//
// NumPy has no bfloat16. The two-byte opaque type as which it saves the bfloat16
// arrays of JAX and ml_dtypes is read as bfloat16, and bfloat16 is written as
// float32, which holds every value exactly and which plain NumPy can load.
package npy

import (
	"encoding/binary"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/base/fault"
	"github.com/weft/weft/internal/base/limit"
)

const (
	magic = "\x93NUMPY"
)

var hostIsBigEndian = binary.NativeEndian.Uint16([]byte{0, 1}) == 1

// codes holds NumPy's name for each element type, without the byte order.
var codes = map[array.DType]string{
	array.Bool: "b1",
	array.Int8: "i1", array.Int16: "i2", array.Int32: "i4", array.Int64: "i8",
	array.Uint8: "u1", array.Uint16: "u2", array.Uint32: "u4", array.Uint64: "u8",
	array.Float16: "f2", array.BFloat16: "V2", array.Float32: "f4", array.Float64: "f8",
	array.Complex64: "c8", array.Complex128: "c16",
}

// header describes the bytes that follow it.
type header struct {
	array.Type
	fortran bool       // the first axis varies fastest
	swapped bool       // the byte order is not the machine's
	chars   characters // of an array of strings
}

func invalid(format string, args ...any) error { return fault.New(fault.ErrInvalid, format, args...) }

// readHeader consumes everything before the data.
func readHeader(r io.Reader) (header, error) {
	var start [len(magic) + 2]byte
	n, err := io.ReadFull(r, start[:])
	if err != nil && !isEOF(err) {
		return header{}, err
	}
	if !strings.HasPrefix(string(start[:n]), magic) {
		return header{}, wrongFormat(start[:n], ".npy")
	}
	if err != nil {
		return header{}, cutShort(err)
	}
	var length [4]byte
	switch major, minor := start[len(magic)], start[len(magic)+1]; major {
	case 1:
		_, err = io.ReadFull(r, length[:2])
	case 2, 3:
		_, err = io.ReadFull(r, length[:])
	default:
		return header{}, fault.New(fault.ErrUnsupported, "version %d.%d of the .npy format is not supported", major, minor)
	}
	if err != nil {
		return header{}, cutShort(err)
	}
	size := binary.LittleEndian.Uint32(length[:])
	if size > limit.NpyHeaderBytes {
		return header{}, fault.New(fault.ErrLimit, "a header of %d bytes is above the limit of %d", size, limit.NpyHeaderBytes)
	}
	text := make([]byte, size)
	if _, err := io.ReadFull(r, text); err != nil {
		return header{}, cutShort(err)
	}
	return parseHeader(string(text))
}

// The header is a Python dict with three keys, in any order and either kind of quotes.
var (
	recordField = regexp.MustCompile(`['"]descr['"]\s*:\s*\[`)
	descrField  = regexp.MustCompile(`['"]descr['"]\s*:\s*['"]([<>|=]?)([^'"]+)['"]`)
	orderField  = regexp.MustCompile(`['"]fortran_order['"]\s*:\s*(True|False)\b`)
	shapeField  = regexp.MustCompile(`['"]shape['"]\s*:\s*\(\s*((?:\d+L?\s*,\s*)*(?:\d+L?\s*)?)\)`)
	digits      = regexp.MustCompile(`\d+`)
)

func parseHeader(text string) (header, error) {
	if recordField.MatchString(text) {
		return header{}, fault.New(fault.ErrUnsupported, "structured arrays are not supported; save each field as an array of its own")
	}
	descr, order, shape := descrField.FindStringSubmatch(text), orderField.FindStringSubmatch(text), shapeField.FindStringSubmatch(text)
	if descr == nil || order == nil || shape == nil {
		return header{}, invalid("malformed .npy header %.100q", strings.TrimSpace(text))
	}
	dtype, chars, err := parseDType(descr[2])
	if err != nil {
		return header{}, err
	}
	h := header{
		Type:    array.Of(dtype),
		chars:   chars,
		fortran: order[1] == "True",
		swapped: descr[1] == "<" && hostIsBigEndian || descr[1] == ">" && !hostIsBigEndian,
	}
	for _, number := range digits.FindAllString(shape[1], -1) {
		dim, err := strconv.Atoi(number)
		if err != nil {
			return header{}, fault.New(fault.ErrLimit, "the dimension %.40s is too large", number)
		}
		h.Shape = append(h.Shape, dim)
	}
	if err := h.Check(); err != nil {
		return header{}, err
	}
	return h, nil
}

func parseDType(code string) (array.DType, characters, error) {
	for dtype, known := range codes {
		if code == known {
			return dtype, characters{}, nil
		}
	}
	if chars, ok := parseCharacters(code); ok {
		return array.String, chars, nil
	}
	if code[0] == 'O' {
		return 0, characters{}, fault.New(fault.ErrUnsupported,
			"the array holds pickled Python objects; save strings as with x.astype(str), and numbers as with np.asarray(x, np.float32)")
	}
	return 0, characters{}, fault.New(fault.ErrUnsupported, "the dtype %.20q is not supported", code)
}

// formatHeader gives what NumPy writes before a row-major array in the machine's byte order.
// code names the element type, whose numbers or characters have size bytes.
func formatHeader(t array.Type, code string, size int) []byte {
	order := "<"
	if size == 1 {
		order = "|"
	} else if hostIsBigEndian {
		order = ">"
	}
	shape := strings.ReplaceAll(strings.Trim(fmt.Sprint(t.Shape), "[]"), " ", ", ")
	if t.Rank() == 1 {
		shape += ","
	}
	text := fmt.Sprintf("{'descr': '%s%s', 'fortran_order': False, 'shape': (%s), }", order, code, shape)
	const start, alignment = magic + "\x01\x00", 64
	unpadded := len(start) + 2 + len(text) + 1
	text += strings.Repeat(" ", -unpadded&(alignment-1)) + "\n"
	return append(binary.LittleEndian.AppendUint16([]byte(start), uint16(len(text))), text...)
}
