package safetensors

import (
	"bytes"
	"encoding/binary"
	"os"
	"slices"
	"testing"
)

// FuzzRead takes the header apart from the data, or few changes to it would get past its length.
func FuzzRead(f *testing.F) {
	file, err := os.ReadFile("testdata/reference.safetensors")
	if err != nil {
		f.Fatal(err)
	}
	end := 8 + binary.LittleEndian.Uint64(file)
	f.Add(file[8:end], file[end:])
	f.Add([]byte(`{"a":{"dtype":"F32","shape":[1,1],"data_offsets":[0,4]}}`), []byte("abcd"))
	f.Add([]byte(`{"a":{"dtype":"U8","shape":[4294967296,4294967296],"data_offsets":[0,0]}}`), []byte{})
	f.Add([]byte(`{"a":{"dtype":"U8","shape":[18446744073709551615],"data_offsets":[0,18446744073709551615]}}`), []byte{})
	f.Fuzz(func(t *testing.T, header, data []byte) {
		_, _ = Read(data)
		arrays, err := Read(slices.Concat(binary.LittleEndian.AppendUint64(nil, uint64(len(header))), header, data))
		if err != nil {
			return
		}
		for name, a := range arrays {
			if len(a.Data) != a.Bytes() || !bytes.Contains(data, a.Data) {
				t.Errorf("%q, a %v, is not what the file holds", name, a.Type)
			}
		}
	})
}
