package job

import (
	"fmt"
	"strings"
	"testing"
)

func TestWhatEachLauncherMeans(t *testing.T) {
	const (
		group    = 100
		srun     = "SLURM_STEP_NUM_TASKS=4 SLURM_PROCID=0 SLURM_TASK_PID=100 "
		shell    = srun + "SLURM_PTY_PORT=4000 SLURM_TASK_PID=90 "
		torch    = "WORLD_SIZE=4 RANK=0 "
		torchrun = torch + "TORCHELASTIC_RUN_ID=none "
	)
	for _, test := range []struct {
		name, environment string
		size              int
		refusal           string
	}{
		{"none", "", 1, ""},
		{"srun --mpi=pmix", srun + "PMIX_RANK=0", 4, ""},
		{"srun --pty bash", shell, 1, ""},
		{"srun --mpi=pmix --pty bash", shell + "PMIX_RANK=0", 1, ""},
		{"srun --mpi=pmi2 --pty bash", shell + "PMI_SIZE=4", 1, ""},
		{"mpirun in that shell", shell + "OMPI_COMM_WORLD_SIZE=3", 3, ""},
		{"srun --pty program", srun + "SLURM_PTY_PORT=4000", 0, "--mpi=pmix"},
		{"its second task", shell + "SLURM_PROCID=1", 0, "--mpi=pmix"},
		{"srun --mpi=pmix --pty program", srun + "SLURM_PTY_PORT=4000 PMIX_RANK=0", 4, ""},
		{"srun timeout program", srun + "SLURM_TASK_PID=90 PMIX_RANK=0", 4, ""},
		{"torchrun", torchrun, 0, "torchrun"},
		{"a pod of a PyTorch job", torch, 0, "torchrun"},
		{"torchrun with one process", torchrun + "WORLD_SIZE=1", 1, ""},
		{"torchrun in srun's shell", shell + torchrun, 0, "torchrun"},
		{"torchrun under mpirun", torchrun + "OMPI_COMM_WORLD_SIZE=2", 0, "torchrun"},
		{"a script under mpirun that sets both", torch + "OMPI_COMM_WORLD_SIZE=4", 4, ""},
	} {
		variables := map[string]string{}
		for setting := range strings.FieldsSeq(test.environment) {
			name, value, _ := strings.Cut(setting, "=")
			variables[name] = value
		}
		size, err := launched(func(name string) string { return variables[name] }, group)
		if size != test.size || (err == nil) != (test.refusal == "") || !strings.Contains(fmt.Sprint(err), test.refusal) {
			t.Errorf("%s: got %d processes and %v, want %d and %q", test.name, size, err, test.size, test.refusal)
		}
	}
}
