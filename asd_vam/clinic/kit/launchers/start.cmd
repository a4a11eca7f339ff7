@echo off
rem Opens the screening page of this kit. With arguments, it runs "asd-vam ARGUMENTS" instead.
powershell.exe -NoProfile -ExecutionPolicy Bypass -File "%~dp0program\start.ps1" %*
set code=%errorlevel%
rem The window would close before anyone has read the error.
if not "%code%"=="0" if "%~1"=="" pause
exit /b %code%
