version: 1
cases:
  - name: kfd-not-permitted
    category: kfd-permission
    strength: certain
    symptom: this user may not open the GPU
    evidence:
      - '(?i)/dev/(kfd|dri).*(Permission denied|Operation not permitted|EACCES|EPERM)'
      - '(?i)(Permission denied|Operation not permitted|permissions? (are )?not set|no (read|write|access)).*/dev/(kfd|dri)'
      - '(?i)is not (a )?member of \W?(video|render|nogroup)|\bnot in (the )?\W?(render|video)\W? group'
      - '(?i)\b(add|join)\b.* the \W?(render|video)\W? group'
      - '(?i)missing the following required groups|needs to be added to these groups'  # amd-smi
      - 'amdgpu_device_initialize.*failed \(-13\)|(RSMI_STATUS_PERMISSION|AMDSMI_STATUS_NO_PERM)\b.*init'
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
    evidence:
      - '(?i)(unable to|failed to|cannot|could not|can.t) (open|access) \W?(/dev/)?(kfd|dri/render)'
      - '(?i)/dev/(kfd|dri)\W+(no such file|not found|does not exist|is missing)|No such file or directory: \W?/dev/kfd'
      - 'ROCk module is NOT (loaded|live)|amdgpu not found in modules|AMDSMI_STATUS_DRIVER_NOT_LOADED'
      - '(?i)unable to find group (render|video)'  # Docker
      - '(?i)\b(kfd|amdgpu) (kernel )?(driver|module) (is )?not loaded'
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
    evidence:
      - 'hipErrorNoDevice|no ROCm-capable device|No HIP GPUs are available|Tensile host: No devices found'
      - 'HIP_ERROR_NoDevice|(?i:no (AMD|HIP|ROCm) (GPUs?|devices?) (found|detected|available))'
    cause: The devices are not passed in or not permitted, or HIP_VISIBLE_DEVICES hides them.
    fix: Run `ckit doctor`, which tells these apart.
    sources: https://github.com/ollama/ollama/issues/6685
    example: "RuntimeError: No HIP GPUs are available"

  - name: runtime-cannot-start
    category: kfd-permission
    strength: weak
    symptom: rocminfo cannot start the runtime
    evidence: 'HSA_STATUS_ERROR_OUT_OF_RESOURCES|Call returned 4104|hsa_init failed|Initializing the hsa runtime failed'
    with: 'hsa api call failure|hsa_init|HSA initialization|Initializing the hsa'
    cause: The runtime gives this status when it cannot open /dev/kfd or /dev/dri. If root gets it too, the driver is at fault.
    fix: Try `sudo rocminfo`. If that works, join the groups render and video and log in again; if not, read `dmesg`.
    sources:
      - https://github.com/ROCm/legacy-rocm-build/issues/1080
      - https://github.com/ROCm/rocminfo/issues/34
      - https://github.com/ROCm/ROCm-docker/issues/36
    example: |
      hsa api call failure at: rocminfo.cc:1102
      Call returned HSA_STATUS_ERROR_OUT_OF_RESOURCES
