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

if (-not ((Test-Path -LiteralPath $ready) -and (Test-Start $python '-V'))) {
    Write-Host {{setting_up}}
    # uv splits the path of a requirements file at its spaces.
    Push-Location -LiteralPath $PSScriptRoot
    try {
        $uv = Find-Uv
        if (Test-Path -LiteralPath $environment) { Remove-Item -LiteralPath $environment -Recurse -Force -ErrorAction Stop }
        Invoke-Uv $uv @('venv', '--quiet', '--no-project', '--python', {{pythons}}, $environment)
        $install = @('pip', 'install', '--python', $python, '--compile-bytecode')
        Invoke-Uv $uv ($install + @('--no-build', '--requirement', 'requirements.txt'))
        Invoke-Uv $uv ($install + @('--no-deps', {{wheel}}))
        Set-Content -LiteralPath $ready -Value ''
    } catch {
        Write-Host $_
        Write-Host {{setup_failed}}
        exit 1
    } finally {
        Pop-Location
    }
}

$command = $args
if ($command.Count -eq 0) { $command = @('serve', $kit, '--clinic', (Join-Path $kit 'clinic.yaml')) }
& $python -I -m asd_vam $command
exit $LASTEXITCODE
