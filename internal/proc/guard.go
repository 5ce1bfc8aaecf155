package proc

import (
	"os/exec"
	"syscall"
)

// Guard runs a command if this program dies before it calls release. No deferred call
// survives SIGKILL, but a pipe is closed however its owner dies, and a shell can wait for that.
func Guard(args ...string) (release func(), err error) {
	cmd := exec.Command("/bin/sh", append([]string{"-c", `read -r _ || "$@"`, "guard"}, args...)...)
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	pipe, err := cmd.StdinPipe()
	if err != nil {
		return nil, err
	}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	return func() {
		_, _ = pipe.Write([]byte("\n"))
		_ = cmd.Wait()
	}, nil
}
