package capi

import (
	"reflect"
	"testing"
	"unsafe"
)

func TestVersionsOfTheInterface(t *testing.T) {
	for _, test := range []struct {
		major, minor, functions int
		fits                    bool
	}{{0, 40, 95, true}, {0, 500, 300, true}, {0, 39, 95, false}, {1, 81, 118, false}, {0, 81, 70, false}} {
		if err := checkInterface(test.major, test.minor, test.functions); (err == nil) != test.fits {
			t.Errorf("%+v gives %v", test, err)
		}
	}
}

// The figures are C's, from pjrt_c_api.h.
func TestLayouts(t *testing.T) {
	if unsafe.Sizeof(uintptr(0)) != 8 {
		t.Skip("plugins are 64-bit")
	}
	got := []uintptr{unsafe.Sizeof(namedValue{}), unsafe.Offsetof(table{}.functions), unsafe.Sizeof(layout{})}
	if want := []uintptr{56, 40, 80}; !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
	values := map[string]any{"a": "text", "b": int64(-3), "c": []int64{1, 2}}
	if got := decodeValues(encodeValues(values)); !reflect.DeepEqual(got, values) {
		t.Errorf("got %v, want %v", got, values)
	}
}
