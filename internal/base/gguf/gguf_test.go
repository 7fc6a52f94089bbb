package gguf

import (
	"bytes"
	"encoding/binary"
	"errors"
	"math"
	"os"
	"runtime"
	"slices"
	"testing"

	"github.com/weft/weft/internal/base/fault"
	"github.com/weft/weft/internal/testing/expect"
)

// Package tensorfile compares what is read from this file with the format's own library.
const sample = "../../../tensorfile/testdata/tiny.gguf"

type (
	u32 = uint32
	u64 = uint64
)

// spell encodes strings as the format does, and all else in little-endian order.
func spell(parts ...any) (data []byte) {
	for _, part := range parts {
		if text, isText := part.(string); isText {
			part = append(spell(u64(len(text))), text...)
		}
		data, _ = binary.Append(data, binary.LittleEndian, part)
	}
	return data
}

// file has a header, the parts, and then zeros for any data.
func file(tensors, keys u64, parts ...any) []byte {
	return slices.Concat([]byte(magic), spell(u32(3), tensors, keys), spell(parts...), make([]byte, 256))
}

func tensor(name string, kind u32, offset u64, dims ...u64) []byte {
	return spell(name, u32(len(dims)), dims, kind, offset)
}

func read(content []byte) (File, error) { return Read(bytes.NewReader(content), int64(len(content))) }

func TestBadFilesAreRefusedCheaply(t *testing.T) {
	const huge = u64(1) << 40
	nested := func(depth int, count u64) []byte {
		return file(0, 1, "k", u32(arrayType), bytes.Repeat(spell(u32(arrayType), count), depth), make([]byte, count*leastArrayBytes))
	}
	invalid, unsupported, tooLarge := fault.ErrInvalid, fault.ErrUnsupported, fault.ErrLimit
	for _, c := range []struct {
		content []byte
		kind    error
		words   string
	}{
		{nil, invalid, "truncated"},
		{[]byte("version https://git-lfs.github.com/spec/v1\n"), invalid, "git lfs pull"},
		{[]byte("<!DOCTYPE html>"), invalid, `not a GGUF file: it starts with "<!DO"`},
		{[]byte("GGUF\x01\x00\x00\x00"), unsupported, "version 1"},
		{[]byte("GGUF\x00\x00\x00\x03"), unsupported, "big-endian"},
		{file(huge, 0), invalid, "needs 1099511627776 tensors"},
		{file(0, math.MaxUint64), invalid, "needs 18446744073709551615 keys"},
		{file(0, 1, huge), invalid, "key number 0 needs 1099511627776 bytes"},
		{file(0, 1, "k", u32(13)), invalid, `"k" has the unknown value type 13`},
		{file(0, 1, "k", u32(arrayType), u32(99), u64(0)), invalid, "unknown value type 99"},
		{file(0, 1, "k", u32(arrayType), u32(10), u64(1)<<61), invalid, `"k" needs 2305843009213693952 numbers`},
		{file(0, 1, "k", u32(arrayType), u32(textType), huge), invalid, "strings"},
		{nested(300, 1), tooLarge, "nested deeper"},
		{nested(300, 10000), tooLarge, "nested deeper"},
		{file(0, 2, "k", u32(0), byte(1), "k", u32(0), byte(2)), invalid, `"k" appears twice`},
		{file(0, 1, alignmentKey, u32(4), u32(0)), invalid, "power of two, not the uint32 0"},
		{file(0, 1, alignmentKey, u32(textType), "32"), invalid, "not the string 32"},
		{file(1, 1, alignmentKey, u32(4), u32(1<<31), tensor("w", 0, 0, 1)), invalid, "only 0 bytes of data"},
		{file(1, 0, tensor("w", 11, 0, 256)), unsupported, `"w" has the block type Q3_K`},
		{file(1, 0, tensor("w", 77, 0, 256)), unsupported, `"w" has the unknown block type 77`},
		{file(1, 0, tensor("w", 2, 0, 16, 2)), invalid, "[2 16], whose rows do not divide into the blocks of 32 that Q4_0 has"},
		{file(1, 0, tensor("w", 8, 0)), invalid, "do not divide"},
		{file(1, 0, "w", u32(math.MaxUint32)), tooLarge, "4294967295 axes"},
		{file(1, 0, tensor("w", 0, 0, 1<<32, 1<<32)), tooLarge, "larger than the limit"},
		{file(1, 0, tensor("w", 0, 0, math.MaxUint64)), tooLarge, "[18446744073709551615]"},
		{file(1, 0, tensor("w", 0, 0, 1<<28)), invalid, `"w" has 1073741824 bytes at offset 0`},
		{file(1, 0, tensor("w", 0, math.MaxUint64-31, 8)), invalid, "truncated or damaged"},
		{file(1, 0, tensor("w", 0, 4, 1)), invalid, "not a multiple of the alignment, 32"},
		{file(2, 0, tensor("a", 0, 32, 1), tensor("b", 0, 0, 9)), invalid, `"a" overlaps the tensor "b"`},
		{file(2, 0, tensor("a", 0, 0, 1), tensor("a", 0, 32, 1)), invalid, `"a" appears twice`},
	} {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		_, err := read(c.content)
		runtime.ReadMemStats(&after)
		expect.Is(t, err, c.kind, c.words)
		if spent := after.TotalAlloc - before.TotalAlloc; spent > 1<<20 {
			t.Errorf("%s: allocated %d bytes", c.words, spent)
		}
	}
}

func TestEveryTruncationIsRefused(t *testing.T) {
	content, err := os.ReadFile(sample)
	if err != nil {
		t.Fatal(err)
	}
	const padding = 64 - 2*3*8 // after the last tensor
	for size := range len(content) - padding {
		_, err := read(content[:size])
		expect.Is(t, err, fault.ErrInvalid, "truncated")
	}
	_, err = read(content[:len(content)-padding])
	if err != nil {
		t.Error(err)
	}
}

func TestScalarsAndEmptyThings(t *testing.T) {
	got, err := read(file(2, 1, "none", u32(arrayType), u32(textType), u64(0), tensor("scalar", 0, 0), tensor("empty", 2, 0, 64, 0)))
	if err != nil {
		t.Fatal(err)
	}
	none, isStrings := got.Metadata["none"].([]string)
	scalar, empty := got.Tensors["scalar"].Elements.String(), got.Tensors["empty"].Elements.String()
	if !isStrings || len(none) > 0 || scalar != "float32[]" || empty != "uint8[0,2,16]" {
		t.Errorf("got %v, %s and %s", got.Metadata, scalar, empty)
	}
}

func FuzzRead(f *testing.F) {
	content, err := os.ReadFile(sample)
	if err != nil {
		f.Fatal(err)
	}
	f.Add(content)
	f.Add(file(2, 1, "k", u32(arrayType), u32(textType), u64(1), "a", tensor("a", 14, 0, 256), tensor("b", 1, 224, 2, 2)))
	f.Fuzz(func(t *testing.T, content []byte) {
		got, err := read(content)
		if errors.Is(err, fault.ErrInternal) {
			t.Fatal(err)
		}
		total := 0
		for name, tensor := range got.Tensors {
			total += len(tensor.Elements.Data)
			if len(tensor.Elements.Data) != tensor.Elements.Bytes() {
				t.Errorf("%q, a %v, has %d bytes", name, tensor.Elements.Type, len(tensor.Elements.Data))
			}
		}
		if total > 2*len(content) {
			t.Errorf("a file of %d bytes gave %d", len(content), total)
		}
	})
}
