package manifest

import (
	"os"
	"reflect"
	"testing"
)

func FuzzDecode(f *testing.F) {
	for _, version := range []string{"version1", "version2"} {
		file, err := os.ReadFile("../../../aot/rt/testdata/" + version + "/model.bin")
		if err != nil {
			f.Fatal(err)
		}
		f.Add(string(file))
	}
	f.Fuzz(func(t *testing.T, data string) {
		if m, weights := Decode(data); m != nil {
			if again, _ := Decode(string(m.Encode()) + weights); !reflect.DeepEqual(m, again) {
				t.Errorf("%+v is written and read as %+v", m, again)
			}
		}
	})
}
