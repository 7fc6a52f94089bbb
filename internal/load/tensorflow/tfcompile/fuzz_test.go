package tfcompile

import (
	"errors"
	"testing"

	"google.golang.org/protobuf/encoding/prototext"
	"google.golang.org/protobuf/proto"

	"github.com/weft/weft/internal/base/fault"
)

func FuzzParse(f *testing.F) {
	text := []byte(`feed { id { node_name: "x" } shape { dim { size: 2 } dim { size: -1 name: "n" } } type: DT_FLOAT }
fetch { id { node_name: "y" output_index: 1 } name: "sum" } variable { node_name: "v" shape { dim { size: 3 } } readonly: true }`)
	var c Config
	if err := prototext.Unmarshal(text, &c); err != nil {
		f.Fatal(err)
	}
	binary, _ := proto.Marshal(&c)
	f.Add(text)
	f.Add(binary)
	f.Fuzz(func(t *testing.T, data []byte) {
		if file, err := parse("c", data); errors.Is(err, fault.ErrInternal) || err == nil && len(file.Fetches) == 0 {
			t.Fatal(file, err)
		}
	})
}
