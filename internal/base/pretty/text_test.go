package pretty

import "testing"

func TestSpellings(t *testing.T) {
	for got, want := range map[string]string{
		Text("a\"b\\ é 模型"): "a\"b\\ é 模型", Text("\x1b[0m\n\t\x9b\u009b\u202e"): `\x1b[0m\n\t\x9b\u009b\u202e`, Lines("a\r\nb"): "a\\r\nb",
		Bytes(1023): "1023 B", Bytes(1536): "1.50 KiB", Bytes(300 << 20): "300 MiB", Nanoseconds(12345): "12.3 µs", Nanoseconds(4e12): "4000 s",
	} {
		if got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
