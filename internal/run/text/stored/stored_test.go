package stored_test

import (
	"math"
	"reflect"
	"testing"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/run/text"
	"github.com/weft/weft/internal/run/text/basic"
	"github.com/weft/weft/internal/run/text/stored"
)

func encode(t *testing.T, op text.Op, site text.Site) []byte {
	t.Helper()
	data, err := stored.Encode([]*text.Call{{Step: text.Must(op), Site: site}})
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func TestAnyBytesAndFloatsSurvive(t *testing.T) {
	lookup := func() text.Op {
		values := array.New(array.Of(array.Float64, 4))
		copy(array.View[float64](values), []float64{math.NaN(), math.Inf(-1), math.Copysign(0, -1), 0.1})
		keys := &array.Array{Type: array.Of(array.String, 4), Strings: []string{"", "\xff\x00\xc3", `"\xff\`, "é\n<\ufffd"}}
		return basic.Lookup{Keys: keys, Values: values, Strict: true}
	}
	op, site := lookup(), text.Site{Node: "a\xfe", Operands: []array.Type{array.Of(array.String, 2)}}
	calls, err := stored.Decode(encode(t, op, site))
	if err != nil || !reflect.DeepEqual(calls[0].Step.Op, lookup()) || !reflect.DeepEqual(calls[0].Site, site) {
		t.Errorf("got %+v, %v", calls, err)
	}
	if !reflect.DeepEqual(op, lookup()) {
		t.Errorf("encoding has changed the op to %+v", op)
	}
}

func TestTheBytesDependOnlyOnTheSteps(t *testing.T) {
	const want = `{"Ops":[{"Name":"Concat","Fields":{"Separator":"\\xff"}}],` +
		`"Calls":[{"Op":0,"Site":{"Node":"n","Op":"","Operands":null,"Results":null,"Open":false,"Measures":null}}]}`
	if got := encode(t, basic.Concat{Separator: "\xff"}, text.Site{Node: "n"}); string(got) != want {
		t.Errorf("got %s", got)
	}
}
