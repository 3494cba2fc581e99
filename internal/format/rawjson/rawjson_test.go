package rawjson

import (
	"encoding/json"
	"slices"
	"testing"
)

func TestBytesComeBack(t *testing.T) {
	names := Strings{"", "Zo\xeb", "Zoë\ufffd", `\udc80"`, "\xff\\\x80\n", "\xed\xb2\x80", "𐂀"}
	const want = `["","Zo\udceb","Zoë` + "\ufffd" + `","\\udc80\"","\udcff\\\udc80\n","\udced\udcb2\udc80","𐂀"]`
	text, err := json.Marshal(names)
	if err != nil || string(text) != want {
		t.Errorf("got %s and %v, want %s", text, err, want)
	}
	var back Strings
	if err := json.Unmarshal(text, &back); err != nil || !slices.Equal(back, names) {
		t.Errorf("got %q and %v", back, err)
	}
	var pair String
	if err := json.Unmarshal([]byte(`"\ud800\udc80\uDC80"`), &pair); err != nil || pair != "𐂀\x80" {
		t.Errorf("got %q and %v", pair, err)
	}
}
