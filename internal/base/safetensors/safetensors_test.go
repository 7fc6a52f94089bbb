package safetensors

import (
	"bytes"
	"math/rand/v2"
	"os"
	"slices"
	"testing"

	"github.com/weft/weft/internal/base/array"
)

const reference = "testdata/reference.safetensors"

func TestReadsAndWritesWhatTheReferenceLibraryDoes(t *testing.T) {
	want := map[string]*array.Array{"scalar": array.Scalar(array.Float32, 2.5), "empty": array.New(array.Of(array.Float32, 0, 3))}
	for _, dtype := range array.DTypes(array.Any &^ array.Complex) {
		a := array.New(array.Of(dtype, 1, 3))
		a.SetFloat(1, 1)
		a.SetFloat(2, 1)
		want[dtype.String()] = a
	}
	compare := func(got map[string]*array.Array, err error) {
		t.Helper()
		if err != nil || len(got) != len(want) {
			t.Fatalf("got %d arrays and %v, want %d", len(got), err, len(want))
		}
		for name, a := range want {
			if !got[name].Equal(a.Type) || !bytes.Equal(got[name].Data, a.Data) {
				t.Errorf("%s: got %v %v, want %v %v", name, got[name].Type, got[name].Data, a.Type, a.Data)
			}
		}
	}
	var file bytes.Buffer
	if err := Write(&file, want); err != nil {
		t.Fatal(err)
	}
	for range 20 { // An empty array shares its offset with the next, and the header is read into a map.
		compare(parse(file.Bytes()))
	}
	delete(want, "bfloat16") // NumPy has none
	compare(ReadFile(reference))
}

func TestDamagedFiles(t *testing.T) {
	whole, err := os.ReadFile(reference)
	if err != nil {
		t.Fatal(err)
	}
	for n := range whole {
		if _, err := parse(whole[:n]); err == nil {
			t.Errorf("the first %d bytes were accepted", n)
		}
	}
	random := rand.New(rand.NewPCG(1, 2))
	for range 2000 {
		damaged := slices.Clone(whole)
		damaged[random.IntN(len(damaged))] = `0123456789-,"[]{}`[random.IntN(17)]
		arrays, _ := parse(damaged)
		for name, a := range arrays {
			if len(a.Data) != a.Bytes() {
				t.Errorf("%s is %v, but has %d bytes", name, a.Type, len(a.Data))
			}
		}
	}
}
