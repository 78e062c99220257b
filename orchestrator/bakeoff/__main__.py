from bakeoff.cli.main import main

main()
