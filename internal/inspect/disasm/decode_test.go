package disasm

import "testing"

// The bytes are from GNU's assembler.
func TestDecodesDotProducts(t *testing.T) {
	for _, c := range []struct {
		decode     func(code []byte, at int) instruction
		code, want string
	}{
		{decodeARM64, "\x29\x94\x94\x4e", "sdot v9.4s, v1.16b, v20.16b"},
		{decodeARM64, "\x29\xe0\xb4\x4f", "sdot v9.4s, v1.16b, v20.4b[1]"},
		{decodeARM64, "\x29\xe8\x94\x4f", "sdot v9.4s, v1.16b, v20.4b[2]"},
		{decodeAMD64, "\x62\x32\x75\x48\x50\xcc", "vpdpbusd zmm9, zmm1, zmm20"},
		{decodeAMD64, "\x62\x72\x75\x28\x52\x0d\x00\xff\xff\xff", "vpdpwssd ymm9, ymm1, ymmword ptr [rip-0x100]"},
	} {
		if got := c.decode([]byte(c.code), 0); got.text != c.want || got.size != len(c.code) {
			t.Errorf("got %s in %d bytes, want %s", got.text, got.size, c.want)
		}
	}
}
