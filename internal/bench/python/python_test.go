package python

import (
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
)

func TestMessagesAndFailure(t *testing.T) {
	if _, err := exec.LookPath("python3"); err != nil {
		t.Skip(err)
	}
	const script = `import sys
sys.stdout.buffer.write(sys.stdin.buffer.readline() + sys.stdin.buffer.read(8))
sys.stdout.buffer.flush()
raise ValueError("the last words")
`
	p, err := Start(fstest.MapFS{"echo.py": {Data: []byte(script)}}, "echo.py")
	if err != nil {
		t.Fatal(err)
	}
	sent, got := []int32{7, -1}, make([]int32, 2)
	var word string
	if err := p.Send("word", Bytes(sent)); err != nil {
		t.Error(err)
	}
	if err := p.Receive(&word, Bytes(got)); err != nil || word != "word" || !slices.Equal(got, sent) {
		t.Errorf("the echo is %q with %v (%v)", word, got, err)
	}
	if err := p.Receive(&word); err == nil || !strings.HasSuffix(err.Error(), "ValueError: the last words") {
		t.Errorf("the error is %v", err)
	}
	if _, err := os.Stat(p.dir); err == nil || p.Stop() != nil {
		t.Error("the failure has not stopped the script and removed its folder")
	}
}
