from opinex.cli import main

main()
