# Run by start-windows.cmd. It keeps to the syntax of Windows PowerShell 5.
# The first start installs asd-vam into a folder of the user's own. Later starts need no internet.
$kit = Split-Path -Parent $PSScriptRoot
$store = Join-Path $env:LOCALAPPDATA 'asd-vam'
$tools = Join-Path $store 'tools'
$environment = Join-Path $store {{build}}
$python = Join-Path $environment 'Scripts\python.exe'
$ready = Join-Path $environment 'ready'

function Test-Start($program, $options) {
    try { & $program $options *> $null } catch { return $false }
    $LASTEXITCODE -eq 0
}

# uv installs the libraries, and a Python if the computer has none that fits.
function Find-Uv {
    if (Test-Start 'uv' '--version') { return 'uv' }
    $uv = Join-Path $tools 'bin\uv.exe'
    foreach ($own in 'py', 'python') {
        if (-not (Test-Start $uv '--version') -and (Test-Start $own @('-m', 'pip', '--version'))) {
            & $own -m pip install --quiet --upgrade --target $tools uv | Out-Host
        }
    }
    if (-not (Test-Start $uv '--version')) {
        $env:UV_UNMANAGED_INSTALL = Join-Path $tools 'bin'
        powershell.exe -NoProfile -ExecutionPolicy Bypass -Command 'irm https://astral.sh/uv/install.ps1 | iex' | Out-Host
    }
    $uv
}

function Invoke-Uv($uv, $options) {
    & $uv $options
    if ($LASTEXITCODE -ne 0) { throw "uv: $LASTEXITCODE" }
}

function Test-Ready {
    (Test-Path -LiteralPath $ready) -and (Test-Start $python @('-I', '-c', {{works}}))
}

# In a damaged environment, $python can lead to the computer's own Python.
function Add-Packages($uv, $options) {
    if (-not (Test-Start $python @('-I', '-c', {{is_ours}}))) { throw "${python}: not an environment" }
    Invoke-Uv $uv (@('pip', 'install', '--python', $python, '--compile-bytecode') + $options)
}

# The system lets go of an open file when its holder dies.
function Wait-Lock {
    $path = Join-Path $store 'lock'
    New-Item -ItemType Directory -Force -Path $store -ErrorAction Stop | Out-Null
    for ($tries = 0; ; $tries++) {
        try { return [IO.File]::Open($path, 'OpenOrCreate', 'ReadWrite', 'None') } catch [IO.IOException] {
            if (-not (Test-Path -LiteralPath $path)) { throw }
        }
        if ($tries -eq 0) { Write-Host {{waiting}} }
        Start-Sleep -Seconds 1
    }
}

function Install-Environment {
    Write-Host {{setting_up}}
    # A hospital's proxy signs with a certificate that only the system knows. Older uv reads the second name.
    if (-not $env:UV_SYSTEM_CERTS) { $env:UV_SYSTEM_CERTS = 'true' }
    if (-not $env:UV_NATIVE_TLS) { $env:UV_NATIVE_TLS = $env:UV_SYSTEM_CERTS }
    $uv = Find-Uv
    if (Test-Path -LiteralPath $environment) { Remove-Item -LiteralPath $environment -Recurse -Force -ErrorAction Stop }
    Invoke-Uv $uv @('venv', '--quiet', '--no-project', '--python', {{pythons}}, $environment)
    Add-Packages $uv @('--no-build', '--requirement', 'requirements.txt')
    Add-Packages $uv @('--no-deps', {{wheel}})
    & $python -I -c {{works}}
    if ($LASTEXITCODE -ne 0) { throw "python: $LASTEXITCODE" }
    Set-Content -LiteralPath $ready -Value ''
}

if (-not (Test-Ready)) {
    # uv splits the path of a requirements file at its spaces.
    Push-Location -LiteralPath $PSScriptRoot
    $lock = $null
    try {
        $lock = Wait-Lock
        if (-not (Test-Ready)) { Install-Environment }
    } catch {
        Write-Host $_
        Write-Host {{setup_failed}}
        exit 1
    } finally {
        if ($lock) { $lock.Dispose() }
        Pop-Location
    }
}

$command = $args
if ($command.Count -eq 0) {
    # Not in the kit, which may be passed on, nor among the documents, which are often copied to a cloud.
    $reports = Join-Path $env:USERPROFILE {{reports}}
    $command = @('serve', $kit, '--clinic', (Join-Path $kit 'clinic.yaml'), '--out', $reports)
}
& $python -I -m asd_vam $command
exit $LASTEXITCODE
