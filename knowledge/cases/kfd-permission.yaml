version: 1
cases:
  - name: kfd-not-permitted
    category: kfd-permission
    strength: certain
    symptom: this user may not open the GPU
    evidence:
      - '(?i)/dev/(kfd|dri\S*).{0,40}(Permission denied|Operation not permitted|EACCES|EPERM)'
      - '(?i)(Permission denied|Operation not permitted).{0,40}/dev/(kfd|dri)'
      - '(?i)is not (a )?member of \W?(video|render|nogroup)|user is not in the \W?(render|video)'
      - 'amdgpu_device_initialize.*failed \(-13\)'
    cause: /dev/kfd and /dev/dri/renderD* belong to the group render (on older systems, video), and the user is not in it.
    fix: >
      On the host: sudo usermod -aG render,video $USER, and log in again. For a container, add
      --group-add with the number that `stat -c %g /dev/kfd` prints.
    sources:
      - https://github.com/ROCm/ROCm-docker/issues/116
      - https://github.com/ROCm/ROCm-docker/pull/93
      - https://github.com/ROCm/legacy-rocm-build/issues/1211
    example: "Unable to open /dev/kfd read-write: Operation not permitted"

  - name: kfd-absent
    category: kfd-permission
    strength: certain
    symptom: the GPU's device file cannot be opened
    evidence: '(?i)(unable|failed) to open \W?/dev/kfd|/dev/kfd\W{1,3} ?no such file|ROCk module is NOT (loaded|live)'
    cause: The container was started without the GPU's devices, or the host's amdgpu driver is not loaded.
    fix: Start the container with --device=/dev/kfd --device=/dev/dri. On the host, check `lsmod` and `dmesg` for amdgpu.
    sources:
      - https://github.com/ROCm/legacy-rocm-build/issues/1798
      - https://github.com/ROCm/legacy-rocm-build/issues/4043
    example: "Unable to open /dev/kfd read-write: No such file or directory"

  - name: no-gpu-visible
    category: kfd-permission
    strength: weak
    symptom: HIP sees no GPU
    evidence: 'hipErrorNoDevice|no ROCm-capable device|No HIP GPUs are available|Tensile host: No devices found'
    cause: The devices are not passed in or not permitted, or HIP_VISIBLE_DEVICES hides them.
    fix: Run `ckit doctor`, which tells these apart.
    sources: https://github.com/ollama/ollama/issues/6685
    example: "RuntimeError: No HIP GPUs are available"

  - name: runtime-cannot-start
    category: kfd-permission
    strength: weak
    symptom: rocminfo cannot start the runtime
    evidence: 'HSA_STATUS_ERROR_OUT_OF_RESOURCES|Call returned 4104'
    with: 'hsa api call failure|hsa_init|HSA initialization'
    cause: The runtime gives this status when it cannot open /dev/kfd or /dev/dri. If root gets it too, the driver is at fault.
    fix: Try `sudo rocminfo`. If that works, join the groups render and video and log in again; if not, read `dmesg`.
    sources:
      - https://github.com/ROCm/legacy-rocm-build/issues/1080
      - https://github.com/ROCm/rocminfo/issues/34
      - https://github.com/ROCm/ROCm-docker/issues/36
    example: |
      hsa api call failure at: rocminfo.cc:1102
      Call returned HSA_STATUS_ERROR_OUT_OF_RESOURCES
