package ptx_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/edgewise-go/edgewise/internal/driver/ptx"
)

// It has a function after a kernel that calls it, a name that starts another,
// and the closing brace of inline assembly on a line of its own.
const compiled = `// A comment {
.version 8.8
.target sm_75
.func g();
.global .b8 table[2] = {1, 2};

.visible .entry add_all(
)
{
	{ .reg .b32 x; // }
}
	call g;
}
.func g()
{
	mov.u64 %rd, table;
}
.visible .entry add(
)
{
	ret;
}
`

func TestAKernelComesWithWhatItNeedsAndNoOtherKernel(t *testing.T) {
	m, err := ptx.Arrange(compiled)
	if err != nil || m.Target != 75 {
		t.Fatalf("the target is %d: %v", m.Target, err)
	}
	const shared = ".version 8.4\n.target sm_75\n"
	for name, want := range map[string]string{
		"add_all": ".func g();\n.global .b8 table[2] = {1, 2};\n.func g()\n{\nmov.u64 %rd, table;\n}\n.visible .entry add_all(\n)\n{\n{ .reg .b32 x;\n}\ncall g;\n}\n",
		"add":     ".visible .entry add(\n)\n{\nret;\n}\n",
	} {
		if got, ok := m.Kernel(name); !ok || got != shared+want {
			t.Errorf("%s is\n%s", name, got)
		}
	}
	if _, ok := m.Kernel("ad"); ok {
		t.Error("the start of a name finds a kernel")
	}
}

func TestUnpackUndoesPack(t *testing.T) {
	var want []ptx.Module
	for _, target := range []string{"sm_75", "sm_80"} {
		m, err := ptx.Arrange(strings.Replace(compiled, "sm_75", target, 1))
		if err != nil {
			t.Fatal(err)
		}
		want = append(want, m)
	}
	packed, err := ptx.Pack(want)
	if err != nil {
		t.Fatal(err)
	}
	if got, err := ptx.Unpack(packed); err != nil || !slices.Equal(got, want) || got[1].Target != 80 {
		t.Errorf("got %v, %v", got, err)
	}
	if _, err := ptx.Unpack(packed[:len(packed)-1]); err == nil {
		t.Error("a file that was cut short is accepted")
	}
}

func TestRegistersKeepTheirNumbers(t *testing.T) {
	const kernel = "(\n)\n{\n.reg .b32 %r<99>;\nmov.u32 %r70, %tid.x;\n@!%p3 ld.global.v2.u32 {%r8, %r0}, [%rd12+-4];\nadd.s32 %r71, %r8, -1;\n}\n"
	const head = ".version 8.4\n.target sm_75\n"
	text := head + ".visible .entry a" + kernel + ".visible .entry b" + kernel
	m, err := ptx.Arrange(text)
	if err != nil || m.Text() != text {
		t.Fatalf("got %v and\n%s", err, m.Text())
	}
	if got, _ := m.Entry("b"); got != ".visible .entry b"+kernel {
		t.Errorf("the second kernel is\n%s", got)
	}
	if _, err := ptx.Arrange(head + "mov.u32 %r07, 0;\n"); err == nil {
		t.Error("a number that would come back as another is accepted")
	}
}
