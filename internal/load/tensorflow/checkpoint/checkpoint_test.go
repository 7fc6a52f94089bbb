package checkpoint

import (
	"encoding/binary"
	"errors"
	"maps"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"google.golang.org/protobuf/proto"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/base/fault"
	"github.com/weft/weft/internal/load/tensorflow/pb"
)

// Checkpoints that TensorFlow wrote are read by the tests of package tensorflow. Those here have
// sound checksums around unsound content.

func blockOf(entries map[string][]byte) (block []byte) {
	for _, key := range slices.Sorted(maps.Keys(entries)) {
		block = binary.AppendUvarint(binary.AppendUvarint(append(block, 0), uint64(len(key))), uint64(len(entries[key])))
		block = append(append(block, key...), entries[key]...)
	}
	return append(block, 0, 0, 0, 0)
}

func tableOf(block []byte) (table []byte) {
	add := func(block []byte) (handle []byte) {
		handle = binary.AppendUvarint(binary.AppendUvarint(nil, uint64(len(table))), uint64(len(block)))
		block = append(slices.Clip(block), 0)
		table = binary.LittleEndian.AppendUint32(append(table, block...), checksum(block))
		return handle
	}
	footer := make([]byte, footerSize-8)
	copy(footer[2:], add(blockOf(map[string][]byte{"z": add(block)})))
	return binary.LittleEndian.AppendUint64(append(table, footer...), tableMagic)
}

var digits = []byte{0, 1, 2, 3, 4, 5}

func entryOf(data []byte, offset int64, dims ...int64) *pb.BundleEntry {
	entry := &pb.BundleEntry{Dtype: pb.DataType_DT_UINT8, Shape: &pb.Shape{}, Offset: offset, Size: 1, Crc32C: checksum(data)}
	for _, dim := range dims {
		entry.Shape.Dim, entry.Size = append(entry.Shape.Dim, &pb.Shape_Dim{Size: dim}), entry.Size*dim
	}
	return entry
}

// columns stores a tensor of two rows as its first column and the two others.
func columns(first, others int64) []byte {
	whole, entries := entryOf(nil, 0, 2, 3), map[string]proto.Message{}
	for i, part := range []struct{ start, length int64 }{{first, 1}, {others, 2}} {
		slice := &pb.BundleEntry_Slice{Extent: []*pb.BundleEntry_Slice_Extent{{}, {Start: part.start, Length: &part.length}}}
		whole.Slices = append(whole.Slices, slice)
		entries[sliceKey("t", slice)] = entryOf(digits[2*i:][:2*part.length], int64(2*i), 2, part.length)
	}
	entries["t"] = whole
	return encode(entries)
}

func encode(entries map[string]proto.Message) []byte {
	entries[""] = &pb.BundleHeader{NumShards: 1}
	encoded := map[string][]byte{}
	for key, message := range entries {
		encoded[key], _ = proto.Marshal(message)
	}
	return blockOf(encoded)
}

func read(index []byte, spec string) (_ *array.Array, err error) {
	defer fault.Catch(&err)
	r := Open(fstest.MapFS{"c.index": {Data: index}, "c.data-00000-of-00001": {Data: digits}}, "c")
	defer r.Close()
	return r.Read("t", spec), nil
}

func TestPartAcrossSlices(t *testing.T) {
	for spec, want := range map[string][]byte{"": {0, 2, 3, 1, 4, 5}, "2 3 1,1:0,2": {1, 4}, "2 3 -:2,1": {3, 5}} {
		if a, err := read(tableOf(columns(0, 1)), spec); err != nil || !slices.Equal(a.Data, want) {
			t.Errorf("%q gives %v, %v; want %v", spec, a, err, want)
		}
	}
}

func TestUnsoundEntries(t *testing.T) {
	for says, block := range map[string][]byte{
		"is truncated":   encode(map[string]proto.Message{"t": entryOf(nil, 0, 1<<15, 1<<15)}),
		"bytes at -1":    encode(map[string]proto.Message{"t": entryOf(digits, -1, 6)}),
		"lies outside":   columns(0, 2),
		"do not add up":  columns(1, 1),
		"past its end":   {0, 0xff, 0xff, 0xff, 0xff, 0x7f, 0, 0, 0, 0, 0},
		"key is malform": {9, 0, 0, 0, 0, 0, 0},
	} {
		if _, err := read(tableOf(block), ""); !errors.Is(err, fault.ErrInvalid) || !strings.Contains(err.Error(), says) {
			t.Errorf("got %v, want %q", err, says)
		}
	}
}

func FuzzIndex(f *testing.F) {
	f.Add(columns(0, 1), "2 3 -:1,2")
	f.Add(tableOf(encode(map[string]proto.Message{"t": entryOf(digits, 0, 6)})), "")
	f.Fuzz(func(t *testing.T, data []byte, spec string) {
		for _, index := range [][]byte{data, tableOf(data)} {
			if a, err := read(index, spec); errors.Is(err, fault.ErrInternal) || err == nil && a.Bytes() > len(digits) {
				t.Fatal(a, err)
			}
		}
	})
}
