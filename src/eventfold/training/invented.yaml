# Sentences from which `invented.py` makes short, invented reports for the link model to learn on.
# who is a person described and site a building. A sentence that starts with # is a headline.
# A sentence that starts with ? tells of the event as a plan, weeks or months before it.
# person, other, company and rival are names; n is a count; at is the place and on the date, either of which may be empty.
attack:
  - "Gunmen shot and killed {person}{at}{on}."
  - "{person} was stabbed to death{at}{on}, police said."
  - "Relatives are mourning {person}, who was killed by armed men{at}{on}."
  - "{on}{person}{at}遭枪击身亡。"
  - "#Man killed in attack"
  - "#一人遇袭身亡"
attack with a toll:
  - "A car bomb exploded at a market{at}{on}, killing {n} people."
  - "At least {n} people died in a bombing{at}{on}, officials said."
  - "The death toll from the bomb attack{at}{on} has climbed to {n}."
  - "{n} people were killed when a bomb tore through a crowded market{at}{on}."
  - "{on}{at}发生炸弹袭击，造成{n}人死亡。"
  - "#Market bombed"
attack on a stranger:
  - "A {who} was shot and wounded{at}{on}."
  - "Police said that a shooting{at}{on} left a {who} injured."
  - "{on}一名{who}{at}遭枪击受伤。"
  - "#One hurt in shooting"
arrest of a stranger:
  - "Officers arrested a {who}{at}{on}."
  - "A {who} was detained{at}{on} on suspicion of theft."
  - "{on}警方{at}逮捕了一名{who}。"
accident:
  - "A passenger train derailed{at}{on}, injuring {n} people."
  - "{n} passengers were hurt in a derailment{at}{on}."
  - "The number injured in the train crash{at}{on} has reached {n}."
  - "{on}一列火车{at}脱轨，{n}人受伤。"
  - "#Train derails"
  - "#列车脱轨"
accident on a road:
  - "A coach overturned{at}{on}, leaving {n} dead."
  - "At least {n} people were killed in a coach crash{at}{on}."
  - "Officials raised the toll from the coach accident{at}{on} to {n}."
  - "{on}一辆客车{at}翻车，造成{n}人遇难。"
disaster:
  - "An earthquake shook buildings{at}{on}, and {n} people were injured."
  - "A strong quake{at}{on} has injured at least {n} people."
  - "{n} people are in hospital after the earthquake{at}{on}."
  - "{on}{at}发生地震，已有{n}人受伤。"
  - "#Quake hits city"
disaster of water:
  - "Flash floods killed {n} people{at}{on}."
  - "The death toll from flooding{at}{on} rose to {n}."
  - "Dozens are feared dead after floods{at}{on}."
  - "{on}{at}暴发洪水，{n}人死亡。"
fire:
  - "A fire gutted a {site}{at}{on}."
  - "Crews fought a blaze at a {site}{at}{on}."
  - "{n} people were injured in a {site} fire{at}{on}."
  - "{on}一家{site}{at}发生火灾，{n}人受伤。"
  - "#Blaze in city centre"
  - "#市区发生火灾"
arrest:
  - "Officers arrested {person}{at}{on}."
  - "{person} was taken into custody{at}{on}, prosecutors said."
  - "{person} has been detained{at}{on} on suspicion of fraud."
  - "{on}警方{at}逮捕了{person}。"
  - "#Banker arrested"
  - "#Fraud suspect held"
  - "#嫌疑人被捕"
sentence:
  - "A court{at} sentenced {person} to {n} years in prison{on}."
  - "{person} was jailed for {n} years{at}{on}."
  - "{on}{person}{at}被判处有期徒刑{n}年。"
  - "#Fraudster jailed"
death:
  - "The novelist {person} died{at}{on} after a long illness."
  - "{person} passed away{at}{on}, the family said."
  - "{on}作家{person}{at}因病去世。"
  - "#Novelist dies"
  - "#知名作家去世"
departure:
  - "{person} resigned as chief executive of {company}{on}."
  - "{company} said that {person} stepped down{on}."
  - "?{person} will step down as head of {company}."
  - "{on}{person}辞去{company}首席执行官职务。"
  - "#Chief executive quits"
  - "#Boss resigns"
  - "#Director steps down"
  - "#高管辞职"
appointment:
  - "{company} appointed {person} as finance director{on}."
  - "{person} was named finance chief of {company}{on}."
  - "{on}{company}任命{person}为财务总监。"
  - "#New finance chief named"
acquisition:
  - "{company} acquired {rival} for ${n} million{on}."
  - "{company} completed its takeover of {rival}{on}."
  - "?{company} has agreed to buy {rival}."
  - "?{company} plans to acquire {rival} for ${n} million, pending approval."
  - "?{company}计划收购{rival}。"
  - "{rival} was sold to {company}{on}."
  - "{on}{company}收购了{rival}。"
  - "#{company} buys rival"
funding:
  - "{company} raised ${n} million from {rival}{on}."
  - "{rival} invested ${n} million in {company}{on}."
  - "{on}{company}获得{rival}的投资。"
layoff:
  - "{company} laid off {n} workers{at}{on}."
  - "{company} cut {n} jobs{on}."
  - "?{company} said that it will lay off {n} workers{at}."
  - "{on}{company}裁员{n}人。"
  - "#Jobs cut"
launch:
  - "{company} unveiled the {rival} phone{at}{on}."
  - "The {rival} was released by {company}{on}."
  - "?{company} is expected to release the {rival} phone."
  - "{on}{company}{at}发布了{rival}手机。"
lawsuit:
  - "{person} sued {company}{at}{on}."
  - "{company} is facing a lawsuit filed by {person}{on}."
  - "{on}{person}{at}起诉{company}。"
  - "#Firm sued"
protest:
  - "About {n} nurses marched{at}{on} to demand higher pay."
  - "Protests by nurses continued{at}{on}."
  - "Nurses held a protest over wages{at}{on}."
  - "{on}约{n}名护士{at}举行示威。"
meeting:
  - "{person} met {other}{at}{on}."
  - "{other} and {person} held talks{at}{on}."
  - "?{person} is due to meet {other}{at}."
  - "{on}{person}{at}会见了{other}。"
election:
  - "{person} won the mayoral election{at}{on}, beating {other}."
  - "{person} was elected mayor{at}{on}."
  - "{on}{person}{at}当选市长。"
  - "#New leader elected"
match:
  - "{company} beat {rival} 2-1{at}{on}."
  - "{rival} lost to {company} in the cup final{at}{on}."
  - "{on}{company}{at}以2比1击败{rival}。"
award:
  - "{person} won the {rival} Prize{at}{on}."
  - "The {rival} Prize was awarded to {person}{on}."
  - "{on}{person}{at}获得{rival}奖。"
kidnapping:
  - "Armed men abducted {person}{at}{on}."
  - "{person} was kidnapped{at}{on}, relatives said."
  - "{on}{person}{at}遭绑架。"
  - "#Trader abducted"
outage:
  - "A power cut left {n} homes without electricity{at}{on}."
  - "{n} households lost power in a blackout{at}{on}."
  - "{on}{at}发生停电，{n}户居民受影响。"
