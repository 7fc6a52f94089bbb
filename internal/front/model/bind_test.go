package model

import (
	"errors"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/base/fault"
)

func TestBind(t *testing.T) {
	type given = map[string]array.Type
	ports := []Port{{Name: "pixels", Type: array.Of(array.Float32, array.Open, 3)}, {Name: "label", Type: array.Of(array.Int32)}}
	pixels, label := array.Of(array.Float32, 5, 3), array.Of(array.Int32)
	itself := func(t array.Type) array.Type { return t }

	inputs, types, err := Bind(ports, given{"label": label, "pixels": pixels}, itself)
	if want := []array.Type{pixels, label}; err != nil || !cmp.Equal(inputs, want) || !cmp.Equal(types, want) {
		t.Errorf("got %v, %v and error %v, want %v twice", inputs, types, err, want)
	}

	for want, inputs := range map[string]given{
		`missing input "label" (int32[])`:                                                    {"pixels": pixels},
		`missing inputs "pixels" (float32[?,3]), "label" (int32[])`:                          {},
		`unknown input "Lable": did you mean "label", which is missing?`:                     {"Lable": label},
		`unknown input "y": the model is missing "label" (int32[])`:                          {"pixels": pixels, "y": label},
		`unknown input "labels": the model takes "pixels" (float32[?,3]), "label" (int32[])`: {"pixels": pixels, "label": label, "labels": label},
		`input "label" has the wrong dtype: got int8[], want int32[]`:                        {"pixels": pixels, "label": array.Of(array.Int8)},
		`input "label" has the wrong shape: got int32[1], want int32[]`:                      {"pixels": pixels, "label": array.Of(array.Int32, 1)},
		`input "pixels" has the wrong shape: got float32[5,4], want float32[?,3]`:            {"pixels": array.Of(array.Float32, 5, 4), "label": label},
		`input "pixels" has the wrong dtype and shape: got int32[], want float32[?,3]`:       {"pixels": label, "label": label},
	} {
		if _, _, err := Bind(ports, inputs, itself); !errors.Is(err, fault.ErrInvalid) || err.Error() != want {
			t.Errorf("got error %v, want %s", err, want)
		}
	}
}
