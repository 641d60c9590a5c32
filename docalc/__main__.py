from docalc.cli import main

main()
