version: 1
cases:
  - name: lock-of-live-build
    category: jit-lock
    strength: weak
    symptom: a process waits while another builds {module}
    evidence: &waiting
      - 'waiting for baton release at \S*lock_(?P<module>\w+)'
      - 'waiting for baton release at \S*?(?P<module>\w+)(?:/build)?/lock\b'
    with: &started 'start build (?:\[|\S*/)(?P<module>\w+)'
    unless:
      - &finished '(?:finish build|import) (?:\[|\S*/)(?P<module>\w+)'
      - &failed 'failed (?:jit build|build jit) \[(?P<module>\w+)'
      - &crashed '\b(Value|Type|Key|Index|Attribute|Import|Assertion|NotImplemented|OutOfMemory)Error: '
    cause: >
      The log shows the build of {module} start and not end, so the lock is most likely live. A module takes minutes
      to compile, and prints nothing meanwhile.
    fix: >
      Wait, and do not delete the lock while `ps` shows ninja or clang at work. Build the modules ahead of time
      (PREBUILD_KERNELS=1), or raise the server's timeout.
    sources:
      - https://github.com/ROCm/aiter/issues/4822
      - https://github.com/ROCm/aiter/blob/e4048607a5/aiter/jit/utils/file_baton.py
    example: |
      [aiter] start build [module_norm] under /aiter/jit/build/module_norm
      [aiter] waiting for baton release at /aiter/jit/build/lock_module_norm

  - name: lock-without-builder
    category: jit-lock
    strength: weak
    symptom: a process waits for the lock of {module}, and this log shows nobody building it
    evidence: *waiting
    unless: [*started, *finished, *failed, *crashed]
    cause: A build that was killed may have left its lock behind, or the builder writes to another log.
    fix: >
      Look for ninja or clang in `ps`, in every container that shares the folder. Only if there is none, delete
      lock_{module}, and {module}/build/lock and .ninja_lock below it.
    sources: https://github.com/ROCm/aiter/issues/5266
    example: "[aiter] [pid=101] waiting for baton release at /aiter/jit/build/lock_module_gemm"

  - name: stuck-in-file-baton
    category: jit-lock
    strength: weak
    symptom: a process was stopped while it waited for a JIT lock
    evidence:
      - 'file_baton\.py\W.*\b(wait|release|try_acquire)\b|wait \(\S*file_baton\.py|filelock\S*\.py\W.* in acquire'
      - '(?i)(timeout|timed out).*(baton|file.?lock|lock_module|build lock|(acquir|wait)\w* .*\block\b)'
      - '(?i)\b(leftover|left-over|stale|orphaned) (jit |build )?lock|extension.s lock file|file lock .* could not be acquired'
      - 'waiting for baton release( at?)? *$'  # cut short
      - '(?i)lock file (already )?exists|wait(ed|ing) (on|for) (the )?(build |file |jit )?lock'
      - '(FileNotFound|FileExists|Permission|OS)[Ee]rror.*/(lock_\w+|build/lock|torch_extensions/\S+/lock)\b'
    unless: 'broke stale lock'
    cause: The lock is a plain file, which stays behind when its holder is killed.
    fix: If no compiler is running, delete the lock files in aiter/jit/build or ~/.cache/torch_extensions.
    sources:
      - https://github.com/ROCm/aiter/pull/5269
      - https://github.com/ModelCloud/GPTQModel/issues/3015
      - https://github.com/openvinotoolkit/nncf/pull/1708
      - https://github.com/NVlabs/nvdiffrast/issues/190
    example: '  File "/venv/torch/utils/file_baton.py", line 42, in wait'

  - name: lock-of-tuning-table
    category: jit-lock
    strength: weak
    symptom: the server stalls while workers wait for the lock of a table of tuned kernels
    evidence: 'waiting for baton release at \S*\.csv\.lock'
    with: 'No available shared memory broadcast block|(?i:timed out|TimeoutError|watchdog timeout)'
    cause: One worker took the lock of the table, and has not released it.
    fix: Stop the server, delete the .lock file that the log names, and start it again.
    sources: https://github.com/SemiAnalysisAI/InferenceX/issues/1360
    example: |
      [aiter] waiting for baton release at /tmp/aiter_configs/tuned_fmoe.csv.lock
      No available shared memory broadcast block found in 60 seconds.

  - name: timeout-during-build
    category: jit-lock
    strength: weak
    symptom: the server gave up while {module} was being built
    evidence: *started
    with: 'No available shared memory broadcast block|TimeoutError|(?i:watchdog.*timeout)'
    unless: [*finished, *failed, *crashed, 'waiting for baton release']
    cause: The first call compiles the module, which takes minutes, and the other workers wait for it.
    fix: Build the modules ahead of time (PREBUILD_KERNELS=1), or raise the server's timeout.
    sources: https://github.com/sgl-project/sglang/issues/16242
    example: |
      [aiter] start build [module_norm] under /aiter/jit/build/module_norm
      Watchdog timeout (self.watchdog_timeout=300)

  - name: lock-released
    category: jit-lock
    strength: harmless
    symptom: a process waited for a JIT lock, and the wait ended
    evidence: 'waiting for baton release|broke stale lock at'
    cause: Another process held the lock while it built the module.
    fix: Nothing needs doing. Later runs use the built module.
    sources: https://github.com/ROCm/aiter/blob/e4048607a5/aiter/jit/utils/file_baton.py
    example: |
      [aiter] start build [module_norm] under /aiter/jit/build/module_norm
      [aiter] waiting for baton release at /aiter/jit/build/lock_module_norm
      [aiter] finish build [module_norm], cost 91.0s
